using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>The listener that hears the emitters, in right-handed space.</summary>
    public sealed unsafe class Listener
    {
        readonly Engine engine;

        internal Listener(Engine engine) { this.engine = engine; }

        /// <summary>The metres in one unit of the game's world, which the action <c>DistanceScale</c> sets.</summary>
        public float DistanceScale
        {
            get { float metres; Native.lw_listener_distance_scale(engine.Handle, &metres).Check(); return metres; }
        }

        /// <summary>Teleports the listener, with no doppler shift.</summary>
        public void Place(Vec3 position, Quat orientation) =>
            Native.lw_listener_place(engine.Handle, position, orientation).Check();

        /// <summary>Moves the listener. Call this once in each game frame.</summary>
        public void MoveTo(Vec3 position, Quat orientation, double time = 0) =>
            Native.lw_listener_move(engine.Handle, position, orientation, time).Check();

        /// <summary>Renders emitters binaurally, or pans them between speakers.</summary>
        public void SetHeadphones(bool on) =>
            Native.lw_listener_set_headphones(engine.Handle, Flag(on)).Check();

        /// <summary>Loads the HRTF for headphone rendering from a SOFA file.</summary>
        public void LoadHrtf(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_listener_load_hrtf(engine.Handle, pathText).Check();
        }
    }
}
