namespace Loopwood
{
    public partial struct Config
    {
        /// <summary>The default config: 48 kHz and 512 voices.</summary>
        public static unsafe Config Default
        {
            get { Interop.CheckVersion(); Config config; Native.lw_config_default(&config).Check(); return config; }
        }
    }

    public partial struct Vec3
    {
        /// <summary>Creates a position from right-handed coordinates.</summary>
        public Vec3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    public partial struct Quat
    {
        /// <summary>Creates a right-handed quaternion from its components.</summary>
        public Quat(float x, float y, float z, float w) { X = x; Y = y; Z = z; W = w; }

        /// <summary>The quaternion for no rotation.</summary>
        public static Quat Identity => new Quat(0, 0, 0, 1);
    }

    public partial struct CueOptions
    {
        /// <summary>Creates the settings of a cue that sounds from an emitter, a position or neither.</summary>
        public CueOptions(
            float volume, float pitch = 1, float lowPass = 0, bool paused = false,
            Emitter at = null, Vec3? position = null, When when = Loopwood.When.Now)
        {
            Volume = volume; Pitch = pitch; LowPass = lowPass; Emitter = at?.Handle ?? 0; When = (int)when;
            Position = position.GetValueOrDefault(); HasPosition = Interop.Flag(position.HasValue);
            Paused = Interop.Flag(paused);
        }
    }

    public partial struct Axis
    {
        /// <summary>Creates an axis that moves an expression from one value to another.</summary>
        public Axis(Expression expression, float start, float end, uint number = 0)
        {
            Expression = (int)expression; Number = number; Start = start; End = end;
        }
    }

    public partial struct NoteInfo
    {
        /// <summary>Creates a note that sounds in every pass. With no length, it is an impact note.</summary>
        public NoteInfo(Instrument instrument, uint key, double beat, float velocity, double length = 0)
        {
            Id = 0; Instrument = instrument.Handle; Key = key; Beat = beat;
            Velocity = velocity; Length = length; Chance = 1;
        }
    }

    public partial struct Face
    {
        /// <summary>Creates a disc whose front faces along its local +Y.</summary>
        public static Face Disc(float radius, Vec3 position, Quat orientation) =>
            new Face { Radius = radius, Position = position, Orientation = orientation };

        /// <summary>Creates a rectangle with a width along X and a depth along Z.</summary>
        public static Face Rectangle(float width, float depth, Vec3 position, Quat orientation) =>
            new Face { Width = width, Depth = depth, Position = position, Orientation = orientation };
    }
}
