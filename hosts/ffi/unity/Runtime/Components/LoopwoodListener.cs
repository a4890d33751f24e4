using UnityEngine;

namespace Loopwood
{
    /// <summary>Makes the listener follow this object, which is usually the camera.</summary>
    public sealed class LoopwoodListener : MonoBehaviour
    {
        /// <summary>The engine's owner.</summary>
        public LoopwoodAudio output;

        /// <summary>Whether sound is binaural, rather than panned between speakers.</summary>
        public bool headphones = true;

        void Start() => output.Engine.Listener.SetHeadphones(headphones);

        void LateUpdate() =>
            output.Engine.Listener.MoveTo(transform.position.ToLoopwood(), transform.rotation.ToLoopwood());
    }
}
