using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>The loop machine. <see cref="Engine.Perform"/> makes the edits that are not here.</summary>
    public sealed unsafe class Looper
    {
        readonly Engine engine;

        internal Looper(Engine engine) { this.engine = engine; }

        /// <summary>How it stands, with the cycle time that is heard now.</summary>
        public LooperState State => StateAt(0);

        /// <summary>How it stands, with the cycle time that is heard at a time.</summary>
        public LooperState StateAt(double time)
        {
            LooperState state;
            Native.lw_looper_state(engine.Handle, time, &state).Check();
            return state;
        }

        /// <summary>Plays from where the loop stands.</summary>
        public void Play() => Native.lw_looper_play(engine.Handle).Check();

        /// <summary>Halts and keeps the place.</summary>
        public void Pause() => Native.lw_looper_pause(engine.Handle).Check();

        /// <summary>Halts and goes back to the start. A take in progress is kept.</summary>
        public void Stop() => Native.lw_looper_stop(engine.Handle).Check();

        /// <summary>Ends the take in progress, keeps it and disarms.</summary>
        public void FinishTake() => Native.lw_looper_finish_take(engine.Handle).Check();

        /// <summary>Takes back the last edit, if there is one.</summary>
        public void Undo() => Native.lw_looper_undo(engine.Handle).Check();

        /// <summary>Makes the last undone edit again, if there is one.</summary>
        public void Redo() => Native.lw_looper_redo(engine.Handle).Check();

        /// <summary>Sets the tempo, keeping the place in the cycle.</summary>
        public void SetTempo(double bpm) => Native.lw_looper_set_tempo(engine.Handle, bpm).Check();

        /// <summary>Turns the click on or off.</summary>
        public void SetMetronome(bool on) => Native.lw_looper_set_metronome(engine.Handle, Flag(on)).Check();

        /// <summary>Arms for a take, starts a halted loop, and returns the recording's number.</summary>
        public uint Record(When when = When.NextCycle, int countInBars = 0)
        {
            uint recording;
            Native.lw_looper_record(engine.Handle, (int)when, (uint)countInBars, &recording).Check();
            return recording;
        }

        /// <summary>Switches to a section, in place of any queued switch.</summary>
        public void SwitchTo(string section, When when = When.NextCycle)
        {
            fixed (byte* sectionText = Utf8(section))
                Native.lw_looper_switch(engine.Handle, sectionText, (int)when).Check();
        }

        /// <summary>Mutes or unmutes a recording.</summary>
        public void SetMuted(uint recording, bool muted) =>
            Native.lw_recording_set_muted(engine.Handle, recording, Flag(muted)).Check();

        /// <summary>Turns a recording's solo on or off.</summary>
        public void SetSolo(uint recording, bool solo) =>
            Native.lw_recording_set_solo(engine.Handle, recording, Flag(solo)).Check();

        /// <summary>Sets a recording's linear gain, from 0 to 4.</summary>
        public void SetVolume(uint recording, float volume) =>
            Native.lw_recording_set_volume(engine.Handle, recording, volume).Check();

        /// <summary>Places a recording from -1 (left) to 1 (right).</summary>
        public void SetPan(uint recording, float pan) =>
            Native.lw_recording_set_pan(engine.Handle, recording, pan).Check();

        /// <summary>Sounds a recording from an emitter, or with null from where its instruments are.</summary>
        public void SetEmitter(uint recording, Emitter emitter) =>
            Native.lw_recording_set_emitter(engine.Handle, recording, emitter?.Handle ?? 0).Check();

        /// <summary>Fills an array with the sections that fit, and returns how many it wrote.</summary>
        public int GetSections(SectionInfo[] sections)
        {
            uint count;
            fixed (SectionInfo* start = sections)
                Native.lw_song_sections(engine.Handle, start, (uint)sections.Length, &count).Check();
            return Filled(count, sections);
        }

        /// <summary>Fills an array with the recordings that fit, and returns how many it wrote.</summary>
        public int GetRecordings(RecordingInfo[] recordings)
        {
            uint count;
            fixed (RecordingInfo* start = recordings)
                Native.lw_song_recordings(engine.Handle, start, (uint)recordings.Length, &count).Check();
            return Filled(count, recordings);
        }

        /// <summary>Likewise, with the replayed notes that will be heard within some seconds.</summary>
        public int GetUpcoming(double ahead, EngineEvent[] notes, double time = 0)
        {
            uint count;
            fixed (EngineEvent* start = notes)
                Native.lw_looper_upcoming(engine.Handle, time, ahead, start, (uint)notes.Length, &count).Check();
            return Filled(count, notes);
        }

        /// <summary>Stops, and starts over with a song file.</summary>
        public void Load(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_load(engine.Handle, pathText).Check();
        }

        /// <summary>Like Load, for a song from someone else: it may name no file outside its own folder.</summary>
        public void LoadConfined(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_load_confined(engine.Handle, pathText).Check();
        }

        /// <summary>Like LoadConfined, from a song's text, as if that were the file at a path.</summary>
        public void Parse(string song, string path = "song.ron")
        {
            fixed (byte* songText = Utf8(song), pathText = SecondUtf8(path))
                Native.lw_song_parse(engine.Handle, songText, pathText).Check();
        }

        /// <summary>Whether there are recordings that no file holds as they are.</summary>
        public bool HasUnsavedWork
        {
            get { bool value; Native.lw_song_has_unsaved_work(engine.Handle, &value).Check(); return value; }
        }

        /// <summary>Saves the song, with all that has been played into a take. A failure leaves an existing file as it was.</summary>
        public void Save(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_save(engine.Handle, pathText).Check();
        }
    }
}
