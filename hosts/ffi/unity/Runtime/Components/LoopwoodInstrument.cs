using System;
using UnityEngine;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>A UnityEvent of a note's MIDI number and velocity.</summary>
    [Serializable]
    public sealed class NoteUnityEvent : UnityEvent<int, float> { }

    /// <summary>
    /// An instrument that sounds from this object, and raises events as its notes are heard.
    /// </summary>
    [DefaultExecutionOrder(-999)]
    public sealed class LoopwoodInstrument : MonoBehaviour
    {
        /// <summary>The component that owns the engine.</summary>
        public LoopwoodAudio output;

        /// <summary>
        /// The unique name by which songs refer to the instrument. If it is empty, the object's
        /// name is used.
        /// </summary>
        public string instrumentName = "";

        /// <summary>Selects whether the preset is a built-in's name or a file's path.</summary>
        public Source source = Source.Builtin;

        /// <summary>The preset that the instrument plays.</summary>
        public string preset = "kit";

        /// <summary>Raised when the start of a live or replayed note is heard.</summary>
        public NoteUnityEvent noteStarted = new NoteUnityEvent();

        /// <summary>Raised when the release of a note is heard.</summary>
        public NoteUnityEvent noteReleased = new NoteUnityEvent();

        Emitter emitter;
        EventReader notes;

        /// <summary>The instrument to play, once this component is enabled.</summary>
        public Instrument Instrument { get; private set; }

        void OnEnable()
        {
            string called = string.IsNullOrEmpty(instrumentName) ? name : instrumentName;
            Instrument = Instrument ?? output.Engine.AddInstrument(called, preset, source);
            emitter = output.Engine.AddEmitter(transform.position.ToLoopwood());
            Instrument.SetEmitter(emitter);
            notes = Instrument.OpenEvents();
        }

        void LateUpdate()
        {
            // The engine's owner may have been destroyed along with another scene.
            if (!output) return;
            emitter?.MoveTo(transform.position.ToLoopwood());
            // A handler may disable this component.
            while (notes != null && notes.TryReadHeard(out EngineEvent note))
                (note.Kind == EventKind.NoteStart ? noteStarted : noteReleased).Invoke((int)note.Key, note.Velocity);
        }

        void OnDisable()
        {
            notes?.Dispose();
            emitter?.Dispose();
            notes = null;
            emitter = null;
        }
    }
}
