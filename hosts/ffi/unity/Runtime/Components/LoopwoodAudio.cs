using UnityEngine;

namespace Loopwood
{
    /// <summary>Owns an engine, and plays it through this object's AudioSource.</summary>
    [RequireComponent(typeof(AudioSource)), DefaultExecutionOrder(-1000)]
    public sealed class LoopwoodAudio : MonoBehaviour
    {
        volatile Engine engine;
        volatile float latency;

        /// <summary>The engine, which the main thread's first use makes.</summary>
        public Engine Engine => engine ?? (engine = new Engine());

        // Unlike Awake, this also runs after Unity reloads scripts, which loses the engine.
        void OnEnable()
        {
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
            Engine.SetRate(rate);
            // A change of settings stops every source.
            GetComponent<AudioSource>().Play();
        }

        void OnAudioFilterRead(float[] data, int channels) => engine?.Render(data, channels, latency);

        void OnDisable() => AudioSettings.OnAudioConfigurationChanged -= FollowSettings;

        void OnDestroy() => engine?.Dispose();
    }
}
