using UnityEngine;

namespace Loopwood
{
    /// <summary>A song and its presets, for a <see cref="LoopwoodLooper"/>.</summary>
    [PreferBinarySerialization]
    public sealed class SongAsset : LoopwoodAsset { }
}
