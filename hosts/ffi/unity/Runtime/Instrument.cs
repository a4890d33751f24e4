using System;
using System.Globalization;
using System.Linq;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>An instrument. A note is "snare", "C#3" or a MIDI number, and a velocity is 0 to 1.</summary>
    public sealed unsafe class Instrument
    {
        static readonly string[] Keys =
            Enumerable.Range(0, 128).Select(key => key.ToString(CultureInfo.InvariantCulture)).ToArray();

        internal Instrument(ulong handle, string name) { Handle = handle; Name = name; }

        /// <summary>The handle that identifies this instrument in events and notes.</summary>
        public ulong Handle { get; }

        /// <summary>The name by which songs and actions refer to the instrument.</summary>
        public string Name { get; }

        /// <summary>Plays an impact note.</summary>
        public void Strike(string note, float velocity, double time = 0)
        {
            fixed (byte* noteText = Utf8(note))
                Native.lw_instrument_strike(Handle, noteText, velocity, time).Check();
        }

        /// <summary>Plays an impact note by MIDI number.</summary>
        public void Strike(int key, float velocity, double time = 0) => Strike(Key(key), velocity, time);

        /// <summary>Starts a sustained note.</summary>
        public HeldNote Press(string note, float velocity, double time = 0)
        {
            ulong held;
            fixed (byte* noteText = Utf8(note))
                Native.lw_instrument_press(Handle, noteText, velocity, time, &held).Check();
            return new HeldNote(held);
        }

        /// <summary>Starts a sustained note by MIDI number.</summary>
        public HeldNote Press(int key, float velocity, double time = 0) => Press(Key(key), velocity, time);

        /// <summary>
        /// Plays a note when the loop reaches a beat or, if a time is given, so that it is heard then. It
        /// is held for a length in quarter notes, or with 0 it is struck. Returns its number.
        /// </summary>
        public ulong Schedule(string note, float velocity, double beat = 0, double length = 0, double time = 0)
        {
            ulong number;
            fixed (byte* noteText = Utf8(note))
                Native.lw_instrument_schedule(Handle, noteText, velocity, length, beat, time, &number).Check();
            return number;
        }

        /// <summary>
        /// Moves an expression of all the live notes. The number is a controller's, or a cymbal's key.
        /// </summary>
        public void Express(Expression expression, float value, uint number = 0, double time = 0) =>
            Native.lw_instrument_express(Handle, (int)expression, number, value, time).Check();

        /// <summary>The peak level. The meters start with the first reading.</summary>
        public float Level
        {
            get { float value; Native.lw_instrument_level(Handle, &value).Check(); return value; }
        }

        /// <summary>Presses or lifts the sustain pedal.</summary>
        public void SetPedal(bool down, double time = 0) =>
            Native.lw_instrument_set_pedal(Handle, Flag(down), time).Check();

        /// <summary>
        /// Sets a controller, numbered from 0 to 127, to a value from 0 to 1. It moves all the notes
        /// of the current preset, and is saved and undone with the song.
        /// </summary>
        public void SetController(uint number, float value) =>
            Native.lw_instrument_set_controller(Handle, number, value).Check();

        /// <summary>Returns a controller to the preset's default.</summary>
        public void ResetController(uint number) => Native.lw_instrument_reset_controller(Handle, number).Check();

        /// <summary>Gets a controller's value, which is the preset's default until it is set.</summary>
        public float GetController(uint number)
        {
            float value;
            Native.lw_instrument_controller(Handle, number, &value).Check();
            return value;
        }

        /// <summary>
        /// Makes the instrument's next notes sound from an emitter. With null, they play in plain
        /// stereo.
        /// </summary>
        public void SetEmitter(Emitter emitter) =>
            Native.lw_instrument_set_emitter(Handle, emitter?.Handle ?? 0).Check();

        /// <summary>
        /// Releases the instrument's held notes and removes it from the engine. Its recordings keep
        /// playing.
        /// </summary>
        public void Remove() => Native.lw_instrument_remove(Handle).Check();

        /// <summary>Creates a reader of the instrument's live and replayed notes.</summary>
        public EventReader OpenEvents()
        {
            ulong reader;
            Native.lw_events_open_instrument(Handle, &reader).Check();
            return new EventReader(reader);
        }

        static string Key(int key)
        {
            if (key < 0 || key >= Keys.Length) throw new ArgumentOutOfRangeException(nameof(key));
            return Keys[key];
        }
    }

    /// <summary>A sustained note that is being held.</summary>
    public struct HeldNote
    {
        internal HeldNote(ulong handle) { Handle = handle; }

        internal ulong Handle { get; }

        /// <summary>Moves the pitch, the pressure, the brightness or the gain of this note alone.</summary>
        public void Express(Expression expression, float value, double time = 0) =>
            Native.lw_note_express(Handle, (int)expression, value, time).Check();

        /// <summary>Releases the note. Releasing it again does nothing.</summary>
        public void Release(double time = 0) => Native.lw_note_release(Handle, time).CheckUnlessGone();
    }
}
