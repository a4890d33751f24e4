using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// An instrument that sounds from this object, and raises events as its notes are heard.
    /// </summary>
    [AddComponentMenu("Loopwood/Loopwood Instrument"), DefaultExecutionOrder(-998)]
    public sealed class LoopwoodInstrument : LoopwoodComponent
    {
        /// <summary>The unique name by which songs refer to the instrument.</summary>
        [Tooltip("The unique name by which songs refer to the instrument. If it is empty, the object's name is used.")]
        public string instrumentName = "";

        /// <summary>The imported preset that live notes play. It replaces <see cref="preset"/>.</summary>
        [Tooltip("The imported preset that live notes play. If there is none, Source and Preset choose one.")]
        public PresetAsset asset;

        /// <summary>Selects whether the preset is a built-in's name or a path.</summary>
        [Tooltip("Whether Preset is a built-in's name or a path.")]
        public Source source = Source.Builtin;

        /// <summary>The preset that live notes play.</summary>
        [Tooltip("The preset, such as kit or pad. Leave it empty for an instrument that a song or a bank adds.")]
        public string preset = "kit";

        /// <summary>True to sound from this object, and false to play in plain stereo.</summary>
        [Tooltip("Whether the instrument sounds from this object. Otherwise it plays in plain stereo.")]
        public bool spatial = true;

        /// <summary>The occlusion, the size, the range and the cone of a spatial sound.</summary>
        [Tooltip("The occlusion, the size, the range and the cone of a spatial sound.")]
        public EmitterSettings emitterSettings = new EmitterSettings();

        /// <summary>Raised when the start of a live or replayed note is heard.</summary>
        [Tooltip("Raised with the key and the velocity when a live or replayed note is heard to start.")]
        public NoteUnityEvent noteStarted = new NoteUnityEvent();

        /// <summary>Raised when the release of a note is heard.</summary>
        [Tooltip("Raised with the key and the velocity when a note is heard to be released.")]
        public NoteUnityEvent noteReleased = new NoteUnityEvent();

        Engine loadedInto;
        Emitter emitter;
        EventReader notes;
        [NonSerialized] (string, object, Source, string, int) triedSound;
        [NonSerialized] bool isOnEmitter;

        /// <summary>The instrument to play, once this component is enabled and its preset is loaded.</summary>
        public Instrument Instrument { get; private set; }

        // An asset gets new files each time that it is imported. Opening a song may replace the preset.
        (string, object, Source, string, int) Sound =>
            (instrumentName, asset ? asset.files : null, source, preset, output.SongLoads);

        bool HasPreset => asset || !string.IsNullOrEmpty(preset);

        /// <inheritdoc/>
        protected override void OnEnable()
        {
            base.OnEnable();
            // Scripts may play the instrument in their Start. One with no preset must wait for its song.
            if (HasPreset) Refresh();
        }

        /// <inheritdoc/>
        protected override void Add()
        {
            if (loadedInto != Engine) Instrument = null;
            if (Instrument == null) Load();
            emitter = Engine.AddEmitter(Position);
            emitterSettings.Send(Engine, emitter, transform);
            Connect();
        }

        void Load()
        {
            triedSound = Sound;
            string called = string.IsNullOrEmpty(instrumentName) ? name : instrumentName;
            Instrument = asset ? Engine.AddInstrument(called, asset.AddTo(Engine), Source.Asset)
                : HasPreset ? Engine.AddInstrument(called, preset, source)
                : Engine.FindInstrument(called);
            loadedInto = Engine;
            output.Loads++;
        }

        void Connect()
        {
            isOnEmitter = spatial;
            Instrument.SetEmitter(spatial ? emitter : null);
            notes = notes ?? Instrument.OpenEvents();
        }

        /// <inheritdoc/>
        protected override bool IsOutdated => Instrument == null && !Sound.Equals(triedSound);

        /// <inheritdoc/>
        protected override void Follow()
        {
            if (!Sound.Equals(triedSound)) Try(ChangeSound);
            if (isOnEmitter != spatial) Try(Connect);
            emitter.MoveTo(Position, output.PoseTime);
            emitterSettings.Send(Engine, emitter, transform);
            // A handler may disable this component.
            while (notes != null && notes.TryReadHeard(out EngineEvent note, output.PoseTime))
                (note.Kind == EventKind.NoteStart ? noteStarted : noteReleased).Invoke((int)note.Key, note.Velocity);
        }

        // A preset that cannot be loaded leaves the last good one playing. The reader stays open
        // unless the name has changed, so that the notes that are sounding still get their releases.
        void ChangeSound()
        {
            Instrument before = Instrument;
            Load();
            if (Instrument == before) return;
            notes.Dispose();
            notes = null;
            Connect();
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            notes?.Dispose();
            emitter?.Dispose();
            notes = null;
            emitter = null;
        }

        void OnDrawGizmosSelected() => Outlines.DrawSource(transform, emitterSettings);
    }
}
