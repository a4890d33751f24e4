using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// A component that keeps something in the engine in step with its fields and its transform.
    /// Anything that the engine refuses is logged, and tried again once something changes.
    /// </summary>
    public abstract class LoopwoodComponent : MonoBehaviour
    {
        /// <summary>The component that owns the engine.</summary>
        [Tooltip("The component that owns the engine. If this is empty, the scene's is used, or one is added.")]
        public LoopwoodAudio output;

        [NonSerialized] bool isAdded, isDue;
        [NonSerialized] int loadsAtLastTry;
        [NonSerialized] LoopwoodAudio addedTo;

        /// <summary>The engine of <see cref="output"/>.</summary>
        protected Engine Engine => output.Engine;

        /// <summary>The owner of the engine that <see cref="Remove"/> must act on. It may be destroyed.</summary>
        protected LoopwoodAudio AddedTo => addedTo;

        /// <summary>True if a field has changed in a way that needs <see cref="Add"/> again.</summary>
        protected virtual bool IsOutdated => false;

        /// <summary>The transform's position in the engine's space.</summary>
        protected Vec3 Position => transform.position.ToLoopwood();

        /// <summary>The transform's rotation in the engine's space.</summary>
        protected Quat Rotation => transform.rotation.ToLoopwood();

        /// <summary>Gives the component to the engine again, with its present fields.</summary>
        public void Refresh()
        {
            if (!output || !isActiveAndEnabled) return;
            Remove();
            isDue = isAdded = false;
            isAdded = Try(Add);
            addedTo = output;
            loadsAtLastTry = output.Loads;
        }

        /// <summary>Adds this component's part to the engine.</summary>
        protected abstract void Add();

        /// <summary>Updates that part, once in each frame.</summary>
        protected virtual void Follow() { }

        /// <summary>Removes whatever <see cref="Add"/> has added. The engine may be gone.</summary>
        protected virtual void Remove() { }

        /// <summary>Makes the next frame call <see cref="Refresh"/>.</summary>
        protected void RefreshSoon() => isDue = true;

        /// <summary>Runs a call, and logs a refusal. Returns true if there was none.</summary>
        protected bool Try(Action call)
        {
            try { call(); }
            catch (LoopwoodException error)
            {
                Report(error.Message);
                return false;
            }
            return true;
        }

        /// <summary>Logs an error that names this object.</summary>
        protected void Report(string problem) => Debug.LogError($"{name}: {problem}", this);

        /// <summary>Finds the engine's owner.</summary>
        protected virtual void OnEnable()
        {
            if (!output) FindOutput();
            RefreshSoon();
        }

        void FindOutput() => output = LoopwoodAudio.FindOrCreate();

        /// <summary>Brings the engine up to date, after the game has moved its objects.</summary>
        protected void LateUpdate()
        {
            // The engine's owner may have been destroyed along with another scene.
            if (!output) FindOutput();
            isDue |= !ReferenceEquals(output, addedTo);
            if (isDue || IsOutdated || !isAdded && loadsAtLastTry != output.Loads) Refresh();
            if (isAdded) Follow();
        }

        /// <summary>Takes the component out of the engine.</summary>
        protected virtual void OnDisable()
        {
            isAdded = false;
            Remove();
        }
    }
}
