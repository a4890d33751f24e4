using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// An imported RON file, with a copy of every file that it names. A built game has no project
    /// folder to read them from.
    /// </summary>
    public abstract class LoopwoodAsset : ScriptableObject
    {
        [Serializable]
        internal struct StoredFile
        {
            public string path;
            public byte[] contents;
        }

        [SerializeField, HideInInspector] internal string path = "";
        [SerializeField, HideInInspector] internal StoredFile[] files = new StoredFile[0];

        /// <summary>
        /// Copies the files into an engine's assets. Returns this asset's path there, for
        /// <see cref="Source.Asset"/>.
        /// </summary>
        public string AddTo(Engine engine)
        {
            foreach (StoredFile file in files) engine.AddAsset(file.path, file.contents);
            return path;
        }

        /// <summary>
        /// Copies every asset that Unity has loaded into an engine. A saved song names its presets
        /// by their asset paths, so call this before loading one.
        /// </summary>
        public static void AddAllTo(Engine engine)
        {
            foreach (LoopwoodAsset asset in Resources.FindObjectsOfTypeAll<LoopwoodAsset>()) asset.AddTo(engine);
        }
    }
}
