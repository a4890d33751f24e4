using System;
using UnityEngine;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>Loads a bank of cues and schemes, and chooses what plays. An engine has one bank at a time.</summary>
    [AddComponentMenu("Loopwood/Loopwood Bank"), DefaultExecutionOrder(-999)]
    public sealed class LoopwoodBank : LoopwoodComponent
    {
        /// <summary>The imported bank. It replaces <see cref="builtin"/>.</summary>
        [Tooltip("The imported bank. If there is none, the built-in bank is loaded.")]
        public BankAsset asset;

        /// <summary>The name of a built-in bank.</summary>
        [Tooltip("The name of a built-in bank.")]
        public string builtin = "forest";

        /// <summary>The ambient scheme that plays, or empty for none.</summary>
        [Tooltip("The ambient scheme that plays, such as day. Leave it empty for none.")]
        public string scheme = "";

        /// <summary>Another scheme that plays with the first, or empty for none.</summary>
        [Tooltip("Another scheme that plays with the first. Leave it empty for none.")]
        public string secondScheme = "";

        /// <summary>The hour of the game's day.</summary>
        [Tooltip("The hour of the game's day, by which schemes choose their sounds."), Range(0, 23)]
        public int hour = 12;

        /// <summary>True to fade from the schemes to their combat music.</summary>
        [Tooltip("Whether the schemes give way to their combat music.")]
        public bool combat;

        /// <summary>Raised when the bank is in the engine.</summary>
        [Tooltip("Raised when the bank is in the engine.")]
        public UnityEvent loaded = new UnityEvent();

        /// <summary>Raised when a cue is heard to start.</summary>
        [Tooltip("Raised with a cue's name when it is heard to start.")]
        public NameUnityEvent cueStarted = new NameUnityEvent();

        EventReader events;
        [NonSerialized] (object, string) triedBank;
        [NonSerialized] (string, string) sentSchemes;
        [NonSerialized] int? sentHour;
        [NonSerialized] bool? sentCombat;

        // An asset gets new files each time that it is imported.
        (object, string) Bank => (asset ? asset.files : null, builtin);

        /// <inheritdoc/>
        protected override bool IsOutdated => !Bank.Equals(triedBank);

        /// <summary>Plays a cue that has no position, as from a UnityEvent.</summary>
        public void Play(string cue) => Engine.Scene.Play(cue);

        /// <inheritdoc/>
        protected override void OnEnable()
        {
            base.OnEnable();
            // Scripts may play cues in their Start.
            Refresh();
        }

        /// <inheritdoc/>
        protected override void Add()
        {
            triedBank = Bank;
            if (asset) Engine.Scene.LoadBank(asset.AddTo(Engine), Source.Asset);
            else Engine.Scene.LoadBank(builtin);
            output.Loads++;
            output.BankLoads++;
            // A new bank starts with no schemes.
            sentSchemes = ("", "");
            sentHour = null;
            sentCombat = null;
            events = Engine.OpenEvents();
            loaded.Invoke();
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            // Each value is sent only when it changes, so that actions can change it too.
            if (sentHour != hour) Try(SendHour);
            if (!sentSchemes.Equals((scheme, secondScheme))) Try(SendSchemes);
            if (sentCombat != combat) Try(SendCombat);
            // A handler may disable this component.
            while (events != null && events.TryReadHeard(out EngineEvent next, output.PoseTime))
                if (next.Kind == EventKind.Cue) cueStarted.Invoke(Engine.NameOf(next.Name));
        }

        void SendHour() => Engine.Scene.SetHour((sentHour = hour).Value);

        void SendCombat() => Engine.Scene.SetCombat((sentCombat = combat).Value);

        void SendSchemes()
        {
            sentSchemes = (scheme, secondScheme);
            Engine.Scene.SetSchemes(scheme == "" ? null : scheme, secondScheme == "" ? null : secondScheme);
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            events?.Dispose();
            events = null;
        }

        /// <inheritdoc/>
        protected override void OnDisable()
        {
            bool hasSchemes = events != null && !sentSchemes.Equals(("", ""));
            if (output && hasSchemes) Engine.Scene.SetSchemes();
            base.OnDisable();
        }
    }
}
