using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.Audio;

namespace Loopwood
{
    /// <summary>The way by which an engine's sound reaches the player.</summary>
    public enum OutputRoute
    {
        /// <summary>Through the native effect "Loopwood" in Unity's mixer.</summary>
        UnityMixer,

        /// <summary>Straight to the system's default device, beside Unity's own sound.</summary>
        Device,
    }

    /// <summary>Owns an engine, and plays it.</summary>
    [AddComponentMenu("Loopwood/Loopwood Audio"), RequireComponent(typeof(AudioSource))]
    [DefaultExecutionOrder(-1000), DisallowMultipleComponent]
    public sealed class LoopwoodAudio : MonoBehaviour
    {
        // If the engine has not been rendered after this long, the effect is assumed to be missing.
        const double SecondsToFindEffect = 0.5;

        // The package's mixer always runs, so it has an output that a game's own mixers do not use.
        const int OutputOfOwnMixer = 16;

        /// <summary>The way by which the sound reaches the player.</summary>
        [Tooltip("Unity Mixer plays through the Audio Source's mixer group. Device skips Unity's buffers.")]
        public OutputRoute route = OutputRoute.UnityMixer;

        /// <summary>The "Output" parameter of the effect, if the source is in a group of your own mixer.</summary>
        [Tooltip("The Output parameter of the Loopwood effect in your own mixer group."), Range(0, 15)]
        public int effectOutput;

        /// <summary>The seconds by which the XR system predicts poses ahead of the frame's start.</summary>
        [Tooltip("The seconds by which the XR system predicts poses ahead of the frame's start."), Range(0, 0.1f)]
        public float poseLead;

        Engine engine;
        AudioSource source;
        AudioClip silence;
        LoopwoodFilter filter;
        AudioMixerGroup ownGroup;

        // When the editor reloads scripts, strings survive but the engine is lost. The song is
        // therefore saved to this file, and loaded into the next engine.
        string keptSong = "";

        [NonSerialized] OutputRoute? openRoute;
        [NonSerialized] int openOutput;
        [NonSerialized] double latency, effectDeadline;
        [NonSerialized] ulong framesAtOpening;
        [NonSerialized] bool isAsleep;

        /// <summary>The engine. It is created on first use, which must be on the main thread.</summary>
        public Engine Engine => engine ?? StartEngine();

        /// <summary>
        /// The time of this frame's poses, on the engine's clock. It is set at the start of each
        /// frame, and you may set it again before <c>LateUpdate</c>.
        /// </summary>
        public double PoseTime { get; set; }

        /// <summary>The number of instruments, banks and songs that components have loaded.</summary>
        internal int Loads { get; set; }

        /// <summary>The number of banks that components have loaded.</summary>
        internal int BankLoads { get; set; }

        /// <summary>The number of songs that components have opened.</summary>
        internal int SongLoads { get; set; }

        /// <summary>True once a looper has had its song in the engine, even if it has since been destroyed.</summary>
        internal bool HasHadSong { get; set; }

        /// <summary>The component of each surface's handle.</summary>
        internal Dictionary<ulong, LoopwoodSurface> Surfaces { get; } = new Dictionary<ulong, LoopwoodSurface>();

        /// <summary>The numbers of the sticks that components are using.</summary>
        internal HashSet<byte> Sticks { get; } = new HashSet<byte>();

        /// <summary>The component whose song is in the engine. This survives a reload of scripts.</summary>
        internal LoopwoodLooper SongOwner { get; set; }

        // The component that FindOrCreate made, if it still exists.
        static LoopwoodAudio created;

        /// <summary>Finds the scene's component, or adds one if there is none.</summary>
        public static LoopwoodAudio FindOrCreate()
        {
#if UNITY_2022_3_OR_NEWER
            LoopwoodAudio found = FindAnyObjectByType<LoopwoodAudio>();
#else
            LoopwoodAudio found = FindObjectOfType<LoopwoodAudio>();
#endif
            if (found) return found;
            return created = new GameObject("Loopwood Audio").AddComponent<LoopwoodAudio>();
        }

        Engine StartEngine()
        {
            engine = new Engine();
            if (!File.Exists(keptSong)) return engine;
            // If the song cannot be loaded, its owner must not save the empty one in its place.
            LoopwoodLooper owner = SongOwner;
            SongOwner = null;
            LoopwoodAsset.AddAllTo(engine);
            engine.Looper.Load(keptSong);
            SongOwner = owner;
            return engine;
        }

        // Unlike Awake, this also runs after Unity reloads scripts, which loses the engine.
        void OnEnable()
        {
            // A rig that outlives its scene makes an engine between scenes. The next scene's replaces it.
            if (created && created != this) Destroy(created.gameObject);
            source = GetComponent<AudioSource>();
            Reopen(false);
            AudioSettings.OnAudioConfigurationChanged += Reopen;
        }

        void Update()
        {
            PoseTime = Engine.Time + poseLead;
            if (openRoute != WantedRoute || openOutput != WantedOutput) Reopen(false);
            if (openRoute == OutputRoute.UnityMixer && AudioSettings.dspTime > effectDeadline) CheckEffect();
        }

        // A headset goes to sleep when it is taken off. The loop and its take then wait where they are.
        void OnApplicationPause(bool paused)
        {
            isAsleep = paused;
            if (isActiveAndEnabled && openRoute != WantedRoute) Reopen(false);
        }

        bool IsPaused => isAsleep || AudioListener.pause && !source.ignoreListenerPause;

        OutputRoute? WantedRoute => IsPaused ? (OutputRoute?)null : route;

        int WantedOutput => !source.outputAudioMixerGroup || source.outputAudioMixerGroup == ownGroup
            ? OutputOfOwnMixer
            : effectOutput;

        void Reopen(bool deviceChanged)
        {
            Close();
            openRoute = WantedRoute;
            openOutput = WantedOutput;
            if (openRoute == OutputRoute.Device) Engine.OpenOutput();
            if (openRoute == OutputRoute.UnityMixer) ConnectToMixer();
        }

        void ConnectToMixer()
        {
            int rate = AudioSettings.outputSampleRate;
            effectDeadline = double.PositiveInfinity;
            // With Unity's audio turned off there is no rate, and no mixer.
            if (rate == 0) return;
            if (rate < 44100 && Engine.Stats.Rate != rate)
                Debug.LogWarning(
                    $"Unity mixes at {rate} Hz, which cuts all sound above {rate / 2} Hz. " +
                    "Set System Sample Rate to 48000 in the project's audio settings.", this);
            Engine.SetRate(rate);

            // Unity's mixer is FMOD, which gives this as its average latency.
            AudioSettings.GetDSPBufferSize(out int frames, out int buffers);
            latency = frames * Math.Max(buffers - 1.5, 0) / rate;
            framesAtOpening = Engine.Stats.Frames;
            effectDeadline = AudioSettings.dspTime + SecondsToFindEffect;
            Engine.ConnectEffect(openOutput, latency);

            // Unity may suspend a mixer that no source plays into, and mutes the sources of lowest
            // priority in a busy scene. So the source loops silence at the highest priority.
            if (!source.outputAudioMixerGroup)
            {
                var mixer = Resources.Load<AudioMixer>("LoopwoodMixer");
                if (mixer) source.outputAudioMixerGroup = ownGroup = mixer.FindMatchingGroups("Master")[0];
            }
            source.clip = silence = AudioClip.Create("Loopwood", rate / 10, 1, rate, false);
            source.loop = true;
            source.priority = 0;
            source.Play();
            if (filter) UseFilter();
        }

        void CheckEffect()
        {
            effectDeadline = double.PositiveInfinity;
            if (Engine.Stats.Frames != framesAtOpening) return;
            Debug.LogWarning(
                $"No Loopwood effect with Output {openOutput} is running, so the engine plays through a script, " +
                "which garbage collection can stall. Add the effect to the Audio Source's mixer group, check " +
                "that loopwood_ffi has Load on Startup, and restart the editor.", this);
            filter = gameObject.AddComponent<LoopwoodFilter>();
            UseFilter();
        }

        void UseFilter()
        {
            effectDeadline = double.PositiveInfinity;
            Engine.DisconnectEffect();
            filter.Connect(Engine, latency);
        }

        void Close()
        {
            OutputRoute? closing = openRoute;
            openRoute = null;
            if (closing == OutputRoute.Device) engine.CloseOutput();
            if (closing != OutputRoute.UnityMixer) return;
            engine?.DisconnectEffect();
            if (filter) filter.Connect(null, 0);
            if (source) source.Stop();
            Destroy(silence);
        }

        void OnDisable()
        {
            AudioSettings.OnAudioConfigurationChanged -= Reopen;
            PoseTime = 0;
            Close();
            if (!Application.isEditor || engine == null) return;
            if (!File.Exists(keptSong))
            {
                string folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
                keptSong = Path.Combine(Directory.CreateDirectory(folder).FullName, "song.ron");
            }
            engine.Looper.SaveCopy(keptSong);
        }

        void OnDestroy()
        {
            if (SongOwner) SongOwner.StopSaving();
            engine?.Dispose();
            Destroy(filter);
            if (File.Exists(keptSong)) Directory.Delete(Path.GetDirectoryName(keptSong), true);
        }
    }
}
