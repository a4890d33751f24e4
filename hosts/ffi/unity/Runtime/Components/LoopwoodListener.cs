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

        bool? sentHeadphones;

        void OnEnable() => sentHeadphones = null;

        void LateUpdate()
        {
            // The owner may have gone with another scene.
            if (!output) return;
            Listener listener = output.Engine.Listener;
            if (sentHeadphones != headphones) listener.SetHeadphones(headphones);
            sentHeadphones = headphones;
            listener.MoveTo(transform.position.ToLoopwood(), transform.rotation.ToLoopwood());
        }
    }
}
