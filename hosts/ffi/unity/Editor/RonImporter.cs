using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// Imports a RON file as a preset, a bank or a song, whichever it holds. Any other becomes text.
    /// </summary>
    [ScriptedImporter(1, "ron")]
    public sealed class RonImporter : ScriptedImporter
    {
        /// <summary>Checks the file, and stores it with every file that it names.</summary>
        public override void OnImportAsset(AssetImportContext context)
        {
            // A file may name any other in "Assets", or in its own package.
            string path = context.assetPath;
            string top = string.Join("/", path.Split('/').Take(path.StartsWith("Packages/") ? 2 : 1));
            string folder = Path.GetFullPath(FileUtil.GetPhysicalPath(top));
            var scan = new AssetScan(folder, path.Substring(top.Length + 1));

            // Missing files are dependencies too, so adding one triggers a new import.
            foreach (string named in scan.Paths) context.DependsOnSourceAsset($"{top}/{named}");
            if (scan.Problem != null)
            {
                context.LogImportError(scan.Problem);
                return;
            }
            LoopwoodAsset asset = Create(scan.Kind);
            if (asset)
            {
                asset.path = path;
                asset.files = scan.Paths
                    .Where(named => File.Exists(Path.Combine(folder, named)))
                    .Select(named => new LoopwoodAsset.StoredFile
                    {
                        path = $"{top}/{named}",
                        contents = File.ReadAllBytes(Path.Combine(folder, named)),
                    })
                    .ToArray();
            }
            Object main = asset ? (Object)asset : new TextAsset(File.ReadAllText(FileUtil.GetPhysicalPath(path)));
            context.AddObjectToAsset("main", main);
            context.SetMainObject(main);
        }

        static LoopwoodAsset Create(AssetKind kind)
        {
            switch (kind)
            {
                case AssetKind.Preset: return ScriptableObject.CreateInstance<PresetAsset>();
                case AssetKind.Bank: return ScriptableObject.CreateInstance<BankAsset>();
                case AssetKind.Song: return ScriptableObject.CreateInstance<SongAsset>();
                default: return null;
            }
        }
    }
}
