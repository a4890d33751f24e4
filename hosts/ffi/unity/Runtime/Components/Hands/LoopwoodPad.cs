using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>A drum head, which sticks strike for an impact note.</summary>
    [AddComponentMenu("Loopwood/Loopwood Pad"), DefaultExecutionOrder(1000)]
    public sealed class LoopwoodPad : LoopwoodSurface
    {
        /// <summary>The instrument that the pad plays.</summary>
        [Tooltip("The instrument that the pad plays. If this is empty, the one on this object or a parent is used.")]
        public LoopwoodInstrument instrument;

        /// <summary>The note that the pad plays.</summary>
        [Tooltip("The note that the pad plays, such as snare, C#3 or 49.")]
        public string note = "snare";

        /// <summary>The curve that converts a stick's speed to a velocity.</summary>
        [Tooltip("The curve that converts a stick's speed to a velocity.")]
        public VelocityCurve curve = VelocityCurve.ForSticks;

        /// <summary>True if a stick that stays pressed into the pad bounces.</summary>
        [Tooltip("Whether a stick that stays pressed into the pad bounces, for drags and buzz rolls.")]
        public bool rebound;

        /// <summary>Creates a pad the size of a snare drum.</summary>
        public LoopwoodPad() { face = FaceShape.Disc(0.18f); }

        /// <inheritdoc/>
        protected override Instrument Instrument => instrument ? instrument.Instrument : null;

        /// <summary>Strikes the pad with no stick, as from a mouse, at a velocity from 0 to 1.</summary>
        public void Strike(float velocity)
        {
            instrument = OrNearest(instrument);
            if (Instrument == null) return;
            Instrument.Strike(note, velocity);
            Raise(TouchKind.Strike, velocity);
        }

        /// <inheritdoc/>
        protected override FormattableString Describe(string surfaceName, string faceText)
        {
            instrument = OrNearest(instrument);
            if (Instrument == null) return null;
            string pad = $"(face: {faceText}, curve: {curve.Text}, rebound: {(rebound ? "()" : "None")})";
            return $"Pad({surfaceName:quoted}, {Instrument}, {note:quoted}, {pad})";
        }

        void OnDrawGizmos() => Outlines.DrawFace(transform, face, 0);
    }
}
