using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// A volume in which a stick's place sets up to three values, such as a slider or a theremin's field.
    /// </summary>
    [AddComponentMenu("Loopwood/Loopwood Region"), DefaultExecutionOrder(1000)]
    public sealed class LoopwoodRegion : LoopwoodSurface
    {
        /// <summary>The distance that the region reaches above its face, in metres.</summary>
        [Tooltip("The distance that the region reaches above its face, in metres."), Min(0.001f)]
        public float height = 0.05f;

        /// <summary>The value that the place from left to right sets.</summary>
        [Tooltip("The value that the place from left to right sets.")]
        public RegionAxis x = new RegionAxis { action = "Tempo(120)", from = 60, to = 180 };

        /// <summary>The value that the place from bottom to top sets.</summary>
        [Tooltip("The value that the place from bottom to top sets.")]
        public RegionAxis y;

        /// <summary>The value that the place from far to near sets.</summary>
        [Tooltip("The value that the place from far (+Z) to near (-Z) sets.")]
        public RegionAxis z;

        /// <summary>The note that is held while a stick is inside, or empty for none.</summary>
        [Tooltip("The note that is held while a stick is inside. Leave it empty for none.")]
        public string note = "";

        /// <summary>The instrument that plays the note.</summary>
        [Tooltip("The instrument that plays the note. If this is empty, the one on this object or a parent is used.")]
        public LoopwoodInstrument instrument;

        /// <summary>Creates a slider that is 30 cm long.</summary>
        public LoopwoodRegion() { face = FaceShape.Rectangle(0.3f, 0.05f); }

        /// <summary>The place of the stick that is inside, from 0 to 1 along each axis, or null.</summary>
        public Vec3? Place => Surface?.Place;

        /// <inheritdoc/>
        protected override Instrument Instrument => instrument ? instrument.Instrument : null;

        /// <inheritdoc/>
        protected override FormattableString Describe(string surfaceName, string faceText)
        {
            string held = "None";
            if (!string.IsNullOrEmpty(note))
            {
                instrument = OrNearest(instrument);
                if (Instrument == null) return null;
                held = ActionText.Format($"({Instrument}, {note:quoted})");
            }
            string axes = $"({x.Text}, {y.Text}, {z.Text})";
            return $"Region({surfaceName:quoted}, (face: {faceText}, height: {height}), {held}, {axes})";
        }

        void OnDrawGizmos() => Outlines.DrawFace(transform, face, height);
    }
}
