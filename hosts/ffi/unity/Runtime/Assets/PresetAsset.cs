using UnityEngine;

namespace Loopwood
{
    /// <summary>A preset and its samples, for a <see cref="LoopwoodInstrument"/>.</summary>
    [PreferBinarySerialization]
    public sealed class PresetAsset : LoopwoodAsset { }
}
