using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>A bank's cues and schemes, the soundtrack and the buses.</summary>
    public sealed unsafe class Scene
    {
        readonly Engine engine;

        internal Scene(Engine engine) { this.engine = engine; }

        /// <summary>Loads a bank, replacing the current bank, and adds its instruments.</summary>
        public void LoadBank(string bank, Source source = Source.Builtin)
        {
            fixed (byte* bankText = Utf8(bank))
                Native.lw_bank_load(engine.Handle, (int)source, bankText).Check();
        }

        /// <summary>Loads a bank from the bytes of a pack.</summary>
        public void LoadPack(byte[] pack)
        {
            fixed (byte* start = pack)
                Native.lw_bank_load_pack(engine.Handle, start, (uint)pack.Length).Check();
        }

        /// <summary>Plays a cue at a volume from 0 to 4.</summary>
        public void Play(string cue, float volume = 1, Emitter at = null, When when = When.Now)
        {
            fixed (byte* cueText = Utf8(cue))
                Native.lw_cue_play(engine.Handle, cueText, volume, at?.Handle ?? 0, (int)when, null).Check();
        }

        /// <summary>Plays a cue that can be stopped. Stop the result or dispose of it.</summary>
        public PlayingCue Start(string cue, float volume = 1, Emitter at = null, When when = When.Now)
        {
            ulong playing;
            fixed (byte* cueText = Utf8(cue))
                Native.lw_cue_play(engine.Handle, cueText, volume, at?.Handle ?? 0, (int)when, &playing).Check();
            return new PlayingCue(playing);
        }

        /// <summary>Plays a cue with any pitch, filter and position. Stop the result or dispose of it.</summary>
        public PlayingCue Start(string cue, CueOptions options)
        {
            ulong playing;
            fixed (byte* cueText = Utf8(cue))
                Native.lw_cue_play_with(engine.Handle, cueText, &options, &playing).Check();
            return new PlayingCue(playing);
        }

        /// <summary>
        /// Changes to one or two schemes. With none, the current schemes fade out.
        /// </summary>
        public void SetSchemes(string first = null, string second = null)
        {
            fixed (byte* firstText = Utf8(first), secondText = SecondUtf8(second))
                Native.lw_scene_set_schemes(engine.Handle, firstText, secondText).Check();
        }

        /// <summary>Sets the hour of the game's day, from 0 to 23.</summary>
        public void SetHour(int hour) => Native.lw_scene_set_hour(engine.Handle, (uint)hour).Check();

        /// <summary>Fades from the schemes to their combat music, or back.</summary>
        public void SetCombat(bool on) => Native.lw_scene_set_combat(engine.Handle, Flag(on)).Check();

        /// <summary>
        /// Pauses or resumes the cues, the schemes, the soundtrack and the loop machine.
        /// </summary>
        public void SetPaused(bool paused) => Native.lw_scene_set_paused(engine.Handle, Flag(paused)).Check();

        /// <summary>Loops a song file on the music bus.</summary>
        public void LoadSoundtrack(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_soundtrack_load(engine.Handle, pathText).Check();
        }

        /// <summary>Loops a song that is one of the engine's assets on the music bus.</summary>
        public void LoadSoundtrackAsset(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_soundtrack_load_asset(engine.Handle, pathText).Check();
        }

        /// <summary>Generates a soundtrack from a seed, and loops it on the music bus.</summary>
        public void GenerateSoundtrack(ulong seed) =>
            Native.lw_soundtrack_generate(engine.Handle, seed).Check();

        /// <summary>Sets a bus's volume, from 0 to 4.</summary>
        public void SetVolume(Bus bus, float volume) =>
            Native.lw_bus_set_volume(engine.Handle, (int)bus, volume).Check();

        /// <summary>Returns a bus's peak level, which decays by 20 dB in 0.3 seconds.</summary>
        public float Level(Bus bus)
        {
            float level;
            Native.lw_bus_level(engine.Handle, (int)bus, &level).Check();
            return level;
        }
    }
}
