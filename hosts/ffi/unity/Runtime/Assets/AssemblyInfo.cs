using System.Runtime.CompilerServices;

// The importer fills in the assets' files.
[assembly: InternalsVisibleTo("Loopwood.Editor")]
