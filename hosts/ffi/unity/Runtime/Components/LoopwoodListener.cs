using UnityEngine;

namespace Loopwood
{
    /// <summary>Makes the listener follow this object, which is usually the camera.</summary>
    public sealed class LoopwoodListener : MonoBehaviour
    {
        /// <summary>The component that owns the engine.</summary>
        public LoopwoodAudio output;

        /// <summary>True for binaural sound, and false to pan between speakers.</summary>
        public bool headphones = true;

        bool? sentHeadphones;

        void OnEnable() => sentHeadphones = null;

        void LateUpdate()
        {
            // The engine's owner may have been destroyed along with another scene.
            if (!output) return;
            Listener listener = output.Engine.Listener;
            if (sentHeadphones != headphones) listener.SetHeadphones(headphones);
            sentHeadphones = headphones;
            listener.MoveTo(transform.position.ToLoopwood(), transform.rotation.ToLoopwood());
        }
    }
}
