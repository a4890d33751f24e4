using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>What a RON file holds and which files it needs, for an asset importer.</summary>
    public sealed unsafe class AssetScan
    {
        /// <summary>Checks the file at a path within a folder. It may name no file outside it.</summary>
        public AssetScan(string folder, string path)
        {
            CheckVersion();
            string lines = ReadText((text, capacity, size) =>
            {
                var kind = AssetKind.Other;
                Status status;
                fixed (byte* folderText = Utf8(folder), pathText = SecondUtf8(path))
                    status = Native.lw_asset_scan(folderText, pathText, &kind, text, capacity, size);
                Kind = kind;
                Problem = status == Status.Ok ? null : LastError();
            });
            Paths = lines.Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);
        }

        /// <summary>What the file holds, if it has no problem.</summary>
        public AssetKind Kind { get; private set; }

        /// <summary>The reason that the file cannot be loaded, or null.</summary>
        public string Problem { get; private set; }

        /// <summary>Every path within the folder that was looked for, whether or not it exists.</summary>
        public string[] Paths { get; }
    }
}
