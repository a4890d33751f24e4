using UnityEngine;

namespace Loopwood
{
    /// <summary>A bank and its sounds, for a <see cref="LoopwoodBank"/>.</summary>
    [PreferBinarySerialization]
    public sealed class BankAsset : LoopwoodAsset { }
}
