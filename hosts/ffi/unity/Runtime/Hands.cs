using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>Pads, keys and buttons. Each frame, move the surfaces and then each stick.</summary>
    public sealed unsafe class Hands
    {
        readonly Engine engine;

        internal Hands(Engine engine) { this.engine = engine; }

        /// <summary>
        /// Adds a pad that strikes a note. If the note is null, the pad only reports touches.
        /// </summary>
        public Surface AddPad(Face face, Instrument instrument, string note, bool rebound = false)
        {
            ulong surface;
            fixed (byte* noteText = Utf8(note))
                Native.lw_pad_add(instrument.Handle, noteText, &face, Flag(rebound), &surface).Check();
            return new Surface(surface);
        }

        /// <summary>Adds a key that holds a note while it is down.</summary>
        public Surface AddKey(Face face, Instrument instrument, string note)
        {
            ulong surface;
            fixed (byte* noteText = Utf8(note))
                Native.lw_key_add(instrument.Handle, noteText, &face, &surface).Check();
            return new Surface(surface);
        }

        /// <summary>
        /// Adds a button that performs an action. If the action is null, the button only reports
        /// touches.
        /// </summary>
        public Surface AddButton(Face face, ActionText action)
        {
            ulong surface;
            fixed (byte* actionText = Utf8(action.Text))
                Native.lw_button_add(engine.Handle, actionText, &face, &surface).Check();
            return new Surface(surface);
        }

        /// <summary>Adds a button that performs an interpolated action.</summary>
        public Surface AddButton(Face face, FormattableString action) => AddButton(face, (ActionText)action);

        /// <summary>Finds the surface that an action such as <c>Pad</c> added under this name.</summary>
        public Surface Find(string name)
        {
            ulong surface;
            fixed (byte* nameText = Utf8(name))
                Native.lw_surface_find(engine.Handle, nameText, &surface).Check();
            return new Surface(surface);
        }

        /// <summary>
        /// Adds a region that holds a note while a tip is inside, and moves it by the tip's place. If the
        /// note is null, the region moves all the instrument's live notes.
        /// </summary>
        public Surface AddRegion(
            Face face, float height, Instrument instrument, string note,
            Axis x, Axis y = default(Axis), Axis z = default(Axis))
        {
            ulong surface;
            fixed (byte* noteText = Utf8(note))
                Native.lw_region_add(instrument.Handle, noteText, &face, height, x, y, z, &surface).Check();
            return new Surface(surface);
        }

        /// <summary>Adds a slider that sets the number of an action, such as "Volume(1, 0)".</summary>
        public Surface AddSlider(
            Face face, float height, string action, double left, double right, bool exponential = false)
        {
            ulong surface;
            fixed (byte* text = Utf8(action))
                Native.lw_slider_add(engine.Handle, text, left, right, Flag(exponential), &face, height, &surface)
                    .Check();
            return new Surface(surface);
        }

        /// <summary>
        /// Moves a stick's tip, and plays the surfaces that it touches. Returns the number of
        /// touches written.
        /// </summary>
        public int MoveStick(byte stick, Vec3 tip, StickTouch[] touches, double time = 0)
        {
            uint count;
            fixed (StickTouch* start = touches)
                Native.lw_stick_move(engine.Handle, stick, tip, time, start, (uint)touches.Length, &count).Check();
            return Filled(count, touches);
        }

        /// <summary>Throws if the engine has refused a touch's note or action since the last call.</summary>
        public void CheckRefusals() => Native.lw_stick_take_refusal(engine.Handle).Check();

        /// <summary>
        /// Stops tracking a stick, and releases its keys. Returns the number of releases written.
        /// </summary>
        public int LoseStick(byte stick, StickTouch[] touches)
        {
            uint count;
            fixed (StickTouch* start = touches)
                Native.lw_stick_lose(engine.Handle, stick, start, (uint)touches.Length, &count).Check();
            return Filled(count, touches);
        }

        /// <summary>Returns the position at which to draw a tracked stick's tip.</summary>
        public Vec3 DrawnTip(byte stick)
        {
            Vec3 tip;
            Native.lw_stick_drawn_tip(engine.Handle, stick, &tip).Check();
            return tip;
        }
    }

    /// <summary>A pad, a key, a button, a slider or a region.</summary>
    public sealed unsafe class Surface : IDisposable
    {
        internal Surface(ulong handle) { Handle = handle; }

        /// <summary>The handle that identifies this surface in events and touches.</summary>
        public ulong Handle { get; }

        /// <summary>The distance that the surface is pushed in, in metres.</summary>
        public float Depth
        {
            get { float value; Native.lw_surface_depth(Handle, &value).Check(); return value; }
        }

        /// <summary>The place of the tip in a region or a slider, from 0 to 1 along each side.</summary>
        public Vec3? Place
        {
            get
            {
                bool inside;
                Vec3 place;
                Native.lw_surface_place(Handle, &inside, &place).Check();
                return inside ? place : (Vec3?)null;
            }
        }

        /// <summary>
        /// Moves the surface to its pose for the current game frame. Call this before moving that
        /// frame's sticks.
        /// </summary>
        public void MoveTo(Vec3 position, Quat orientation) =>
            Native.lw_surface_move(Handle, position, orientation).Check();

        /// <summary>Removes the surface, and releases any note that it holds.</summary>
        public void Dispose() => Native.lw_surface_remove(Handle).CheckUnlessGone();
    }
}
