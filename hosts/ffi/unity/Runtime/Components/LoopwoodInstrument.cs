using System;
using UnityEngine;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>A UnityEvent of a note's MIDI number and velocity.</summary>
    [Serializable]
    public sealed class NoteUnityEvent : UnityEvent<int, float> { }

    /// <summary>An instrument that sounds from this object, and says when its notes are heard.</summary>
    [DefaultExecutionOrder(-999)]
    public sealed class LoopwoodInstrument : MonoBehaviour
    {
        /// <summary>The engine's owner.</summary>
        public LoopwoodAudio output;

        /// <summary>What songs call it. Each instrument needs its own. Empty is the object's name.</summary>
        public string instrumentName = "";

        /// <summary>Whether the preset is a built-in's name or a file's path.</summary>
        public Source source = Source.Builtin;

        /// <summary>What it plays.</summary>
        public string preset = "kit";

        /// <summary>A note, live or replayed, is heard to start.</summary>
        public NoteUnityEvent noteStarted = new NoteUnityEvent();

        /// <summary>A note is heard to be released.</summary>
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
            // The owner may have gone with another scene.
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
