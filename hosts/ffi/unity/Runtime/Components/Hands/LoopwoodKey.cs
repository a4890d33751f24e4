using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>A key, which holds a sustained note while it is down.</summary>
    [AddComponentMenu("Loopwood/Loopwood Key"), DefaultExecutionOrder(1000)]
    public sealed class LoopwoodKey : LoopwoodPressable
    {
        /// <summary>The instrument that the key plays.</summary>
        [Tooltip("The instrument that the key plays. If this is empty, the one on this object or a parent is used.")]
        public LoopwoodInstrument instrument;

        /// <summary>The note that the key plays.</summary>
        [Tooltip("The note that the key plays, such as C#3 or 49.")]
        public string note = "C4";

        [NonSerialized] HeldNote held;

        /// <summary>Creates a key the size of a piano's.</summary>
        public LoopwoodKey() { face = FaceShape.Rectangle(0.024f, 0.15f); }

        /// <inheritdoc/>
        protected override Instrument Instrument => instrument ? instrument.Instrument : null;

        /// <inheritdoc/>
        protected override void GoDown(float velocity)
        {
            instrument = OrNearest(instrument);
            if (Instrument != null) held = Instrument.Press(note, velocity);
        }

        /// <inheritdoc/>
        protected override void ComeUp() => held.Release();

        /// <inheritdoc/>
        protected override FormattableString Describe(string surfaceName, string faceText)
        {
            instrument = OrNearest(instrument);
            if (Instrument == null) return null;
            return $"Key({surfaceName:quoted}, {Instrument}, {note:quoted}, {ButtonText(faceText)})";
        }
    }
}
