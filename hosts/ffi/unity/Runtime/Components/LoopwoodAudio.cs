using System.IO;
using UnityEngine;

namespace Loopwood
{
    /// <summary>Owns an engine, and plays it through this object's AudioSource.</summary>
    [RequireComponent(typeof(AudioSource)), DefaultExecutionOrder(-1000)]
    public sealed class LoopwoodAudio : MonoBehaviour
    {
        volatile Engine engine;
        volatile float latency;

        // When the editor reloads scripts, strings survive but the engine is lost. The song is
        // therefore saved to this file, and loaded into the next engine.
        string keptSong = "";

        /// <summary>
        /// The engine. It is created on first use, which must be on the main thread.
        /// </summary>
        public Engine Engine
        {
            get
            {
                if (engine != null) return engine;
                engine = new Engine();
                if (File.Exists(keptSong)) engine.Looper.Load(keptSong);
                return engine;
            }
        }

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

        void OnDisable()
        {
            AudioSettings.OnAudioConfigurationChanged -= FollowSettings;
            if (!Application.isEditor || engine == null) return;
            if (!File.Exists(keptSong)) keptSong = Path.GetTempFileName();
            engine.Looper.Save(keptSong);
        }

        void OnDestroy()
        {
            engine?.Dispose();
            if (File.Exists(keptSong)) File.Delete(keptSong);
        }
    }
}
