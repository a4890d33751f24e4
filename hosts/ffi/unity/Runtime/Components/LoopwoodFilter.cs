using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// Plays an engine from a script, when Unity's mixer has no native effect for it.
    /// </summary>
    /// <remarks>
    /// This is a component of its own because Unity's mixer calls into C# for any component that has
    /// <c>OnAudioFilterRead</c>, and must then wait for each garbage collection.
    /// </remarks>
    [AddComponentMenu("")]
    sealed class LoopwoodFilter : MonoBehaviour
    {
        volatile Engine engine;
        volatile float latency;

        public void Connect(Engine played, double seconds)
        {
            latency = (float)seconds;
            engine = played;
        }

        void OnAudioFilterRead(float[] data, int channels) => engine?.Render(data, channels, latency);
    }
}
