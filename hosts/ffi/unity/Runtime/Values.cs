namespace Loopwood
{
    public partial struct Config
    {
        /// <summary>48 kHz and 512 voices.</summary>
        public static unsafe Config Default
        {
            get { Config config; Native.lw_config_default(&config).Check(); return config; }
        }
    }

    public partial struct Vec3
    {
        /// <summary>From right-handed coordinates.</summary>
        public Vec3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    public partial struct Quat
    {
        /// <summary>From a right-handed quaternion's parts.</summary>
        public Quat(float x, float y, float z, float w) { X = x; Y = y; Z = z; W = w; }

        /// <summary>Not turned.</summary>
        public static Quat Identity => new Quat(0, 0, 0, 1);
    }

    public partial struct Face
    {
        /// <summary>A disc, whose front is its local +Y.</summary>
        public static Face Disc(float radius, Vec3 position, Quat orientation) =>
            new Face { Radius = radius, Position = position, Orientation = orientation };

        /// <summary>A rectangle of a width (X) and a depth (Z).</summary>
        public static Face Rectangle(float width, float depth, Vec3 position, Quat orientation) =>
            new Face { Width = width, Depth = depth, Position = position, Orientation = orientation };
    }
}
