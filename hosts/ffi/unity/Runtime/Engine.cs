using System;
using System.Collections.Generic;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>
    /// A loop machine and its instruments. Audio callbacks may call only <see cref="Render"/> and
    /// <see cref="AudioInput.Write"/>. Any other thread may call the rest. A <c>time</c> argument is on the <see cref="Time"/>
    /// clock, or is 0 for now.
    /// </summary>
    public sealed unsafe partial class Engine : IDisposable
    {
        // This set keeps each engine from being collected. Its instruments and its device may still
        // use it after the program has dropped its last reference.
        static readonly HashSet<Engine> Undisposed = new HashSet<Engine>();

        readonly Dictionary<ulong, Instrument> instruments = new Dictionary<ulong, Instrument>();
        readonly Dictionary<ulong, string> names = new Dictionary<ulong, string>();

        /// <summary>Creates an engine with the default config.</summary>
        public Engine() : this(Config.Default) { }

        /// <summary>Creates an engine with no instruments and an empty song.</summary>
        public Engine(Config config)
        {
            CheckVersion();
            ulong handle;
            Native.lw_engine_create(&config, &handle).Check();
            Handle = handle;
            Looper = new Looper(this);
            Input = new AudioInput(this);
            Listener = new Listener(this);
            Hands = new Hands(this);
            Scene = new Scene(this);
            lock (Undisposed) Undisposed.Add(this);
        }

        /// <summary>Frees an engine that was not disposed of, when scripts are unloaded.</summary>
        ~Engine() { if (Handle != 0) Native.lw_engine_destroy(Handle); }

        /// <summary>
        /// Frees the engine and all of its parts. This is safe while the audio callback runs.
        /// </summary>
        public void Dispose()
        {
            Native.lw_engine_destroy(Handle).CheckUnlessGone();
            lock (Undisposed) Undisposed.Remove(this);
            GC.SuppressFinalize(this);
        }

        internal ulong Handle { get; }

        /// <summary>
        /// The time in seconds on the monotonic clock that every time argument uses.
        /// </summary>
        public static double Time => Native.lw_time();

        /// <summary>The loop machine and its song.</summary>
        public Looper Looper { get; }

        /// <summary>The audio input, which takes record.</summary>
        public AudioInput Input { get; }

        /// <summary>The listener that hears the emitters.</summary>
        public Listener Listener { get; }

        /// <summary>The pads, keys and buttons that tracked hands play.</summary>
        public Hands Hands { get; }

        /// <summary>The cues, the schemes, the soundtrack and the buses.</summary>
        public Scene Scene { get; }

        /// <summary>The engine's statistics at the end of its last callback.</summary>
        public Stats Stats
        {
            get { Stats value; Native.lw_engine_stats(Handle, &value).Check(); return value; }
        }

        /// <summary>The bytes of samples that count towards the budget now.</summary>
        public ulong SampleBytes
        {
            get { ulong value; Native.lw_engine_sample_bytes(Handle, &value).Check(); return value; }
        }

        /// <summary>Sets the megabytes that the engine's samples may take. The default is 230.</summary>
        public void SetSampleBudget(float megabytes) => Native.lw_engine_set_sample_budget(Handle, megabytes).Check();

        /// <summary>
        /// Renders into an audio callback's interleaved buffer, overwriting it. This never locks,
        /// waits or allocates, and writes silence once the engine is disposed of. Pass the seconds
        /// until the buffer is heard as the latency, so that notes are recorded at the loop
        /// position that the player heard.
        /// </summary>
        public Status Render(float[] audio, int channels, double? latency = null)
        {
            uint frames = (uint)(audio.Length / Math.Max(channels, 1));
            fixed (float* start = audio)
                return latency.HasValue
                    ? Native.lw_render_timed(Handle, start, frames, (uint)channels, latency.Value)
                    : Native.lw_render(Handle, start, frames, (uint)channels);
        }

        /// <summary>
        /// Renders stereo faster than real time, waiting for streamed samples to be read.
        /// </summary>
        public void RenderOffline(float[] audio)
        {
            fixed (float* start = audio)
                Native.lw_render_offline(Handle, start, (uint)audio.Length / 2, 2).Check();
        }

        /// <summary>Changes the sample rate, and continues from the same position.</summary>
        public void SetRate(int rate) => Native.lw_render_set_rate(Handle, (uint)rate).Check();

        /// <summary>
        /// Plays on an audio device instead of through <see cref="Render"/>. Null selects the
        /// system's default device.
        /// </summary>
        public void OpenOutput(string device = null)
        {
            fixed (byte* deviceText = Utf8(device))
                Native.lw_output_open(Handle, deviceText).Check();
        }

        /// <summary>The reason that the open output is silent, or null while it plays.</summary>
        public string OutputProblem
        {
            get { ulong value; Native.lw_output_problem(Handle, &value).Check(); return NameOf(value); }
        }

        /// <summary>Closes the device.</summary>
        public void CloseOutput() => Native.lw_output_close(Handle).Check();

        /// <summary>
        /// Plays through the "Loopwood" effect of Unity's mixer that has this output number, instead
        /// of through <see cref="Render"/>. The latency is as for that method.
        /// </summary>
        public void ConnectEffect(int output, double latency) =>
            Native.lw_unity_connect(Handle, (uint)output, latency).Check();

        /// <summary>Stops playing through Unity's mixer. The engine keeps its position.</summary>
        public void DisconnectEffect() => Native.lw_unity_disconnect(Handle).CheckUnlessGone();

        /// <summary>
        /// Copies a file into the engine's assets, for <see cref="Source.Asset"/>. It replaces any
        /// asset that has this path.
        /// </summary>
        public void AddAsset(string path, byte[] contents)
        {
            fixed (byte* pathText = Utf8(path), start = contents)
                Native.lw_asset_add(Handle, pathText, start, (uint)contents.Length).Check();
        }

        /// <summary>
        /// Loads a preset as the named instrument. If that instrument exists, its preset is
        /// replaced.
        /// </summary>
        public Instrument AddInstrument(string name, string preset, Source source = Source.Builtin)
        {
            ulong handle;
            fixed (byte* nameText = Utf8(name), presetText = SecondUtf8(preset))
                Native.lw_instrument_add(Handle, nameText, (int)source, presetText, &handle).Check();
            return InstrumentOf(handle);
        }

        /// <summary>Finds an instrument by name, such as one that a song or a bank added.</summary>
        public Instrument FindInstrument(string name)
        {
            ulong handle;
            fixed (byte* nameText = Utf8(name))
                Native.lw_instrument_find(Handle, nameText, &handle).Check();
            return InstrumentOf(handle);
        }

        /// <summary>Adds an emitter for sounds to come from.</summary>
        public Emitter AddEmitter(Vec3 position)
        {
            ulong handle;
            Native.lw_emitter_add(Handle, position, &handle).Check();
            return new Emitter(this, handle);
        }

        /// <summary>Creates a reader of all events.</summary>
        public EventReader OpenEvents()
        {
            ulong handle;
            Native.lw_events_open(Handle, &handle).Check();
            return new EventReader(handle);
        }

        /// <summary>
        /// Returns the instrument for an event's handle, or null if the handle is 0.
        /// </summary>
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

        /// <summary>
        /// Returns the text for a name handle from an event, a list or a state, or null if the
        /// handle is 0. Each string is allocated once and cached.
        /// </summary>
        public string NameOf(ulong name)
        {
            if (name == 0) return null;
            lock (names)
            {
                if (names.TryGetValue(name, out string known)) return known;
                return names[name] = TextOf(name);
            }
        }

        // This is apart from NameOf, because a method that has a closure allocates on every call.
        static string TextOf(ulong name) =>
            ReadText((text, capacity, size) => Native.lw_name_text(name, text, capacity, size).Check());
    }
}
