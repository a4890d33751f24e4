using System;
using System.Collections.Generic;
using System.Text;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>
    /// A loop machine and its instruments. Any thread but the audio callback's may call it, and the
    /// callback calls <see cref="Render"/>. A <c>time</c> is by <see cref="Time"/>, or 0 for now.
    /// </summary>
    public sealed unsafe class Engine : IDisposable
    {
        // Its parts and its device go on using an engine that the program no longer refers to.
        static readonly HashSet<Engine> Undisposed = new HashSet<Engine>();

        readonly Dictionary<ulong, Instrument> instruments = new Dictionary<ulong, Instrument>();
        readonly Dictionary<ulong, string> names = new Dictionary<ulong, string>();

        /// <summary>An engine with the default config.</summary>
        public Engine() : this(Config.Default) { }

        /// <summary>An engine with no instruments and an empty song.</summary>
        public Engine(Config config)
        {
            ulong handle;
            Native.lw_engine_create(&config, &handle).Check();
            Handle = handle;
            Looper = new Looper(this);
            Listener = new Listener(this);
            Hands = new Hands(this);
            Scene = new Scene(this);
            lock (Undisposed) Undisposed.Add(this);
        }

        /// <summary>Frees an engine that was not disposed of, when scripts are unloaded.</summary>
        ~Engine() { if (Handle != 0) Native.lw_engine_destroy(Handle); }

        /// <summary>Frees it and all of its parts. This is safe while the audio callback runs.</summary>
        public void Dispose()
        {
            Native.lw_engine_destroy(Handle).CheckUnlessGone();
            lock (Undisposed) Undisposed.Remove(this);
            GC.SuppressFinalize(this);
        }

        internal ulong Handle { get; }

        /// <summary>Seconds on the steady clock that every time is given by.</summary>
        public static double Time => Native.lw_time();

        /// <summary>The loop machine and its song.</summary>
        public Looper Looper { get; }

        /// <summary>The ears that hear the emitters.</summary>
        public Listener Listener { get; }

        /// <summary>The pads, keys and buttons that tracked hands play.</summary>
        public Hands Hands { get; }

        /// <summary>The cues, the schemes, the soundtrack and the buses.</summary>
        public Scene Scene { get; }

        /// <summary>How it stood at the end of its last callback.</summary>
        public Stats Stats
        {
            get { Stats value; Native.lw_engine_stats(Handle, &value).Check(); return value; }
        }

        /// <summary>
        /// Overwrites an audio callback's interleaved buffer. It never locks, waits or allocates, and
        /// once the engine is disposed of it gives silence. Give the seconds until the buffer is heard,
        /// so that notes are recorded where the player heard the loop to be.
        /// </summary>
        public Status Render(float[] audio, int channels, double? latency = null)
        {
            uint frames = (uint)(audio.Length / Math.Max(channels, 1));
            fixed (float* start = audio)
                return latency.HasValue
                    ? Native.lw_render_timed(Handle, start, frames, (uint)channels, latency.Value)
                    : Native.lw_render(Handle, start, frames, (uint)channels);
        }

        /// <summary>Renders stereo faster than real time, waiting for samples that stream.</summary>
        public void RenderOffline(float[] audio)
        {
            fixed (float* start = audio)
                Native.lw_render_offline(Handle, start, (uint)audio.Length / 2, 2).Check();
        }

        /// <summary>Goes on from the same place at another rate.</summary>
        public void SetRate(int rate) => Native.lw_render_set_rate(Handle, (uint)rate).Check();

        /// <summary>Plays on a device, by default the system's, rather than through <see cref="Render"/>.</summary>
        public void OpenOutput(string device = null)
        {
            fixed (byte* deviceText = Utf8(device))
                Native.lw_output_open(Handle, deviceText).Check();
        }

        /// <summary>Why the open output is silent, or null while it plays.</summary>
        public string OutputProblem
        {
            get { ulong value; Native.lw_output_problem(Handle, &value).Check(); return NameOf(value); }
        }

        /// <summary>Closes the device.</summary>
        public void CloseOutput() => Native.lw_output_close(Handle).Check();

        /// <summary>Performs any action that loads no file, written as in a script.</summary>
        public void Perform(string action, When when = When.Now)
        {
            fixed (byte* actionText = Utf8(action))
                Native.lw_perform(Handle, actionText, (int)when).Check();
        }

        /// <summary>Performs an action that the player made at a time.</summary>
        public void PerformAt(string action, double time)
        {
            fixed (byte* actionText = Utf8(action))
                Native.lw_perform_at(Handle, actionText, time).Check();
        }

        /// <summary>Loads a preset as the instrument of this name, or in place of that one's preset.</summary>
        public Instrument AddInstrument(string name, string preset, Source source = Source.Builtin)
        {
            ulong handle;
            fixed (byte* nameText = Utf8(name), presetText = SecondUtf8(preset))
                Native.lw_instrument_add(Handle, nameText, (int)source, presetText, &handle).Check();
            return InstrumentOf(handle);
        }

        /// <summary>Finds an instrument, such as one that a song or a bank brought.</summary>
        public Instrument FindInstrument(string name)
        {
            ulong handle;
            fixed (byte* nameText = Utf8(name))
                Native.lw_instrument_find(Handle, nameText, &handle).Check();
            return InstrumentOf(handle);
        }

        /// <summary>Adds a place for sounds to come from.</summary>
        public Emitter AddEmitter(Vec3 position)
        {
            ulong handle;
            Native.lw_emitter_add(Handle, position, &handle).Check();
            return new Emitter(handle);
        }

        /// <summary>A new reader of all events.</summary>
        public EventReader OpenEvents()
        {
            ulong handle;
            Native.lw_events_open(Handle, &handle).Check();
            return new EventReader(handle);
        }

        /// <summary>The instrument of an event, or null if it has none.</summary>
        public Instrument InstrumentOf(ulong handle)
        {
            if (handle == 0) return null;
            lock (instruments)
            {
                if (instruments.TryGetValue(handle, out Instrument known)) return known;
                ulong name;
                Native.lw_instrument_name(handle, &name).Check();
                return instruments[handle] = new Instrument(handle, NameOf(name));
            }
        }

        /// <summary>The text of a name in an event, a list or a state, or null. It is made only once.</summary>
        public string NameOf(ulong name)
        {
            if (name == 0) return null;
            lock (names)
            {
                if (names.TryGetValue(name, out string known)) return known;
                uint size;
                Native.lw_name_text(name, null, 0, &size).Check();
                var text = new byte[size];
                fixed (byte* start = text)
                    Native.lw_name_text(name, start, size, &size).Check();
                return names[name] = Encoding.UTF8.GetString(text, 0, text.Length - 1);
            }
        }
    }
}
