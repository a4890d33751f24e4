using System;
using System.IO;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>
    /// The loop machine. It opens a song, saves the player's work, raises events as they are heard,
    /// and has methods for UnityEvents to call.
    /// </summary>
    [AddComponentMenu("Loopwood/Loopwood Looper"), DefaultExecutionOrder(-997), DisallowMultipleComponent]
    public sealed class LoopwoodLooper : LoopwoodComponent
    {
        /// <summary>The song to start from, if the player has not saved one.</summary>
        [Tooltip("The song to start from, if the player has not saved one. With none, the loop starts empty.")]
        public SongAsset song;

        /// <summary>True to save the player's work as it is made, and to open it at the next start.</summary>
        [Tooltip("Whether the player's work is saved as it is made, and opened at the next start.")]
        public bool autosave = true;

        /// <summary>The name of the saved file, without its extension.</summary>
        [Tooltip("The name of the file in the persistent data folder. If it is empty, the song asset's path is used.")]
        public string saveName = "";

        /// <summary>True to start the loop once the song is open.</summary>
        [Tooltip("Whether the loop starts once the song is open.")]
        public bool playOnStart;

        /// <summary>Raised when a song has been opened.</summary>
        [Tooltip("Raised when a song has been opened.")]
        public UnityEvent songOpened = new UnityEvent();

        /// <summary>Raised on each beat, whether or not the metronome clicks.</summary>
        [Tooltip("Raised with the bar and the beat, each from 0, whether or not the metronome clicks.")]
        public BeatUnityEvent beat = new BeatUnityEvent();

        /// <summary>Raised as each cycle begins.</summary>
        [Tooltip("Raised as each cycle begins.")]
        public UnityEvent cycleStarted = new UnityEvent();

        /// <summary>Raised when another section begins.</summary>
        [Tooltip("Raised with a section's name when it begins.")]
        public NameUnityEvent sectionStarted = new NameUnityEvent();

        /// <summary>Raised when a take begins.</summary>
        [Tooltip("Raised when a take begins.")]
        public UnityEvent takeStarted = new UnityEvent();

        /// <summary>Raised when a take is finished, is cancelled or ends empty.</summary>
        [Tooltip("Raised when a take is finished, is cancelled or ends empty.")]
        public UnityEvent takeEnded = new UnityEvent();

        /// <summary>Raised when a take of audio has to end early. It keeps what it has.</summary>
        [Tooltip("Raised when a take of audio ends early, because its input is lost, the disk is full or it is too long.")]
        public UnityEvent takeCutShort = new UnityEvent();

        const string EmptySong = "(version: 1, sections: [(name: \"main\", bars: 2)])";

        EventReader events;
        Autosave saver;

        // This survives a reload of scripts, as the engine's song does.
        string savePath = "";

        /// <summary>The engine's looper.</summary>
        public Looper Looper => Engine.Looper;

        /// <summary>The position in the cycle that the player hears in this frame, from 0 to 1.</summary>
        public float T => (float)Looper.StateAt(output.PoseTime).T;

        /// <summary>The file that the song is saved to, or empty if it is not being saved.</summary>
        public string SavePath => saver == null || saver.HasEnded ? "" : savePath;

        /// <summary>Plays, or pauses if the loop is playing.</summary>
        public void TogglePlay() => Perform("Toggle(Play)");

        /// <summary>Arms a take, or disarms it, or finishes the take in progress.</summary>
        public void ToggleRecord() => Perform("Toggle(Record)");

        /// <summary>Stops and returns to the start. A take in progress is kept.</summary>
        public void Stop() => Looper.Stop();

        /// <summary>Undoes the last edit, if there is one.</summary>
        public void Undo() => Looper.Undo();

        /// <summary>Redoes the last undone edit, if there is one.</summary>
        public void Redo() => Looper.Redo();

        /// <summary>Sets the tempo.</summary>
        public void SetTempo(float bpm) => Looper.SetTempo(bpm);

        /// <summary>Turns the metronome on or off.</summary>
        public void SetMetronome(bool on) => Looper.SetMetronome(on);

        /// <summary>Switches to a section at the next cycle.</summary>
        public void SwitchTo(string section) => Looper.SwitchTo(section);

        /// <summary>
        /// Registers one tap in time with the metronome. From the fourth, the taps measure the latency
        /// that Unity does not report.
        /// </summary>
        public void Calibrate() => Perform("Calibrate");

        /// <summary>Performs any action that loads no file, written as in a script.</summary>
        public void Perform(string action) => Engine.Perform(action);

        /// <summary>
        /// Saves the present song, and changes to another. If the player has saved a version of that
        /// song, that version is opened. If it cannot be opened, the present song stays.
        /// </summary>
        public void Open(SongAsset next)
        {
            (SongAsset, string) before = (song, saveName);
            (song, saveName) = (next, "");
            if (!OpenSong(isRequired: false)) (song, saveName) = before;
        }

        /// <summary>Saves the song now, if it is being saved.</summary>
        public void SaveNow()
        {
            if (autosave) saver?.SaveNow();
        }

        // Start runs after every OnEnable, so the instruments exist. It runs before the game's Start
        // methods, so opening the song cannot undo their changes.
        void Start() => Refresh();

        /// <inheritdoc/>
        protected override void Add()
        {
            events = Engine.OpenEvents();
            if (output.SongOwner == this)
            {
                if (saver == null && savePath != "") saver = new Autosave(Looper, savePath, ReportFromAnyThread);
                return;
            }
            if (OpenSong(isRequired: true) && playOnStart) Looper.Play();
        }

        // Returns false if the song asset cannot be opened. If a song is required, the loop then starts
        // empty, so that the player's takes are still saved.
        bool OpenSong(bool isRequired)
        {
            LoopwoodLooper previous = output.SongOwner;
            bool isPreviousSaved = previous && previous.autosave && previous.saver != null && previous.saver.SaveNow();
            string path = "";
            if (autosave)
            {
                LoopwoodAsset.AddAllTo(Engine);
                string stem = Path.Combine(Application.persistentDataPath, FileName);
                path = Autosave.OpenFirstUsable(Looper, stem, Report);
            }
            bool isOpened = File.Exists(path) || song || output.HasHadSong;
            bool hasFailed = isOpened && !File.Exists(path) && !Try(OpenFirstVersion);
            if (hasFailed && !isRequired) return false;
            if (hasFailed && output.HasHadSong) Looper.Parse(EmptySong);
            // Undo must not lead back to the previous song, whose changes would no longer be saved.
            if (isPreviousSaved) Engine.Perform("ClearHistory");
            if (previous) previous.StopSaving();
            output.SongOwner = this;
            output.HasHadSong = true;
            savePath = path;
            saver = autosave ? new Autosave(Looper, path, ReportFromAnyThread) : null;
            if (!isOpened || hasFailed) return !hasFailed;
            output.Loads++;
            output.SongLoads++;
            songOpened.Invoke();
            return true;
        }

        void OpenFirstVersion()
        {
            if (song) Looper.LoadAsset(song.AddTo(Engine));
            else Looper.Parse(EmptySong);
        }

        // The name may come from the player, so it must not lead out of the folder.
        string FileName => string.Concat(
            (saveName != "" ? saveName : song ? Path.ChangeExtension(song.path, null) : "loop")
            .Select(letter => char.IsLetterOrDigit(letter) || " -_".IndexOf(letter) >= 0 ? letter : '_'));

        // An object's name can be read only on the main thread.
        static void ReportFromAnyThread(string problem) => Debug.LogError($"Loopwood: {problem}");

        /// <inheritdoc/>
        protected override void Follow()
        {
            if (autosave) saver?.Update(output.PoseTime);
            // A handler may disable this component.
            while (events != null && events.TryReadHeard(out EngineEvent next, output.PoseTime)) Raise(next);
        }

        void Raise(EngineEvent heard)
        {
            switch (heard.Kind)
            {
                case EventKind.Tick: beat.Invoke(heard.Bar, (int)heard.Beat); break;
                case EventKind.Cycle: cycleStarted.Invoke(); break;
                case EventKind.Section: sectionStarted.Invoke(Engine.NameOf(heard.Name)); break;
                case EventKind.TakeStarted: takeStarted.Invoke(); break;
                case EventKind.TakeCutShort: takeCutShort.Invoke(); break;
                case EventKind.TakeFinished:
                case EventKind.TakeEmpty:
                case EventKind.TakeCancelled: takeEnded.Invoke(); break;
            }
        }

        // Android may end an app that is asleep, and gives no further warning.
        void OnApplicationPause(bool paused)
        {
            if (paused) SaveNow();
        }

        internal void StopSaving()
        {
            SaveNow();
            saver = null;
            savePath = "";
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            SaveNow();
            bool hasMoved = !ReferenceEquals(output, AddedTo);
            if (saver != null && (saver.HasEnded || hasMoved)) StopSaving();
            if (hasMoved && AddedTo && AddedTo.SongOwner == this) AddedTo.SongOwner = null;
            events?.Dispose();
            events = null;
        }
    }
}
