using System;

namespace Loopwood
{
    /// <summary>A position that sounds come from, in right-handed space.</summary>
    public sealed unsafe class Emitter : IDisposable
    {
        readonly Engine engine;

        internal Emitter(Engine engine, ulong handle) { this.engine = engine; Handle = handle; }

        internal ulong Handle { get; }

        /// <summary>The name by which actions refer to the emitter.</summary>
        public string Name
        {
            get { ulong value; Native.lw_emitter_name(Handle, &value).Check(); return engine.NameOf(value); }
        }

        /// <summary>Teleports the emitter, with no doppler shift.</summary>
        public void Place(Vec3 position) => Native.lw_emitter_place(Handle, position).Check();

        /// <summary>Moves the emitter. Call this once in each game frame.</summary>
        public void MoveTo(Vec3 position, double time = 0) =>
            Native.lw_emitter_move(Handle, position, time).Check();

        /// <summary>Sets how far walls hide the emitter, from 0 to 1. This may be called in every frame.</summary>
        public void SetOcclusion(float occlusion) => Native.lw_emitter_set_occlusion(Handle, occlusion).Check();

        /// <summary>Points the emitter's cone along a vector. This may be called in every frame.</summary>
        public void Aim(Vec3 direction) => Native.lw_emitter_aim(Handle, direction).Check();

        /// <summary>
        /// Frees the handle. The emitter itself lasts while an instrument or a recording uses it.
        /// </summary>
        public void Dispose() => Native.lw_emitter_remove(Handle).CheckUnlessGone();
    }
}
