using UnityEngine;

namespace Loopwood
{
    /// <summary>Owns an engine, and plays it through this object's AudioSource.</summary>
    [RequireComponent(typeof(AudioSource)), DefaultExecutionOrder(-1000)]
    public sealed class LoopwoodAudio : MonoBehaviour
    {
        volatile Engine engine;
        volatile float latency;

        /// <summary>The engine, from this component's Awake on.</summary>
        public Engine Engine => engine;

        void Awake()
        {
            engine = new Engine();
            FollowSettings(false);
            AudioSettings.OnAudioConfigurationChanged += FollowSettings;
        }

        void FollowSettings(bool deviceChanged)
        {
            int rate = AudioSettings.outputSampleRate;
            // With Unity's audio turned off there is no rate, and no callback.
            if (rate == 0) return;
            AudioSettings.GetDSPBufferSize(out int frames, out int buffers);
            latency = (float)frames * buffers / rate;
            engine.SetRate(rate);
            // A change of settings stops every source.
            GetComponent<AudioSource>().Play();
        }

        void OnAudioFilterRead(float[] data, int channels) => engine?.Render(data, channels, latency);

        void OnDestroy()
        {
            AudioSettings.OnAudioConfigurationChanged -= FollowSettings;
            engine?.Dispose();
        }
    }
}
