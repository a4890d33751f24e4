using System;

namespace Loopwood
{
    /// <summary>A place that sounds come from, in right-handed space.</summary>
    public sealed class Emitter : IDisposable
    {
        internal Emitter(ulong handle) { Handle = handle; }

        internal ulong Handle { get; }

        /// <summary>Teleports it, with no doppler shift.</summary>
        public void Place(Vec3 position) => Native.lw_emitter_place(Handle, position).Check();

        /// <summary>Moves it on by one frame of the game.</summary>
        public void MoveTo(Vec3 position, double time = 0) =>
            Native.lw_emitter_move(Handle, position, time).Check();

        /// <summary>Gives it up. The place lasts while an instrument or a recording is on it.</summary>
        public void Dispose() => Native.lw_emitter_remove(Handle).CheckUnlessGone();
    }
}
