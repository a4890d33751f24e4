using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>A button, which may perform an action as it goes down.</summary>
    [AddComponentMenu("Loopwood/Loopwood Button"), DefaultExecutionOrder(1000)]
    public sealed class LoopwoodButton : LoopwoodPressable
    {
        /// <summary>The action, which is timed to the moment of the touch.</summary>
        [Tooltip("An action, such as Toggle(Record), Undo or Switch(\"chorus\"). Leave it empty to only raise events.")]
        public string action = "Toggle(Record)";

        /// <summary>Creates a button that is 6 cm across.</summary>
        public LoopwoodButton() { face = FaceShape.Disc(0.03f); }

        string Action => string.IsNullOrWhiteSpace(action) ? "Nothing" : action;

        /// <inheritdoc/>
        protected override void GoDown(float velocity) => Engine.Perform(Action);

        /// <inheritdoc/>
        protected override FormattableString Describe(string surfaceName, string faceText) =>
            $"Button({surfaceName:quoted}, {ButtonText(faceText)}, {Action})";
    }
}
