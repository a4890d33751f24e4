using System;
using UnityEngine;
using static Loopwood.ActionText;

namespace Loopwood
{
    /// <summary>The outline of a face.</summary>
    public enum FaceOutline
    {
        /// <summary>A disc.</summary>
        Disc,

        /// <summary>A rectangle.</summary>
        Rectangle,
    }

    /// <summary>The flat front of a surface. It faces along the object's +Y, and ignores its scale.</summary>
    [Serializable]
    public struct FaceShape
    {
        /// <summary>The face's outline.</summary>
        [Tooltip("The face's outline.")]
        public FaceOutline outline;

        /// <summary>A disc's radius, in metres.</summary>
        [Tooltip("A disc's radius, in metres."), Min(0.001f)]
        public float radius;

        /// <summary>A rectangle's size along X, in metres.</summary>
        [Tooltip("A rectangle's size along X, in metres."), Min(0.001f)]
        public float width;

        /// <summary>A rectangle's size along Z, in metres.</summary>
        [Tooltip("A rectangle's size along Z, in metres."), Min(0.001f)]
        public float depth;

        /// <summary>Creates a disc.</summary>
        public static FaceShape Disc(float radius) =>
            new FaceShape { outline = FaceOutline.Disc, radius = radius, width = 2 * radius, depth = 2 * radius };

        /// <summary>Creates a rectangle.</summary>
        public static FaceShape Rectangle(float width, float depth) =>
            new FaceShape { outline = FaceOutline.Rectangle, radius = width / 2, width = width, depth = depth };

        internal string Text => outline == FaceOutline.Disc ? Format($"Disc({radius})") : Format($"Rectangle({width}, {depth})");
    }

    /// <summary>Converts the speed at which a stick meets a surface to a velocity.</summary>
    [Serializable]
    public struct VelocityCurve
    {
        /// <summary>The speed that gives velocity 1, in metres a second.</summary>
        [Tooltip("The speed that gives velocity 1, in metres a second."), Range(0.1f, 20)]
        public float fullSpeed;

        /// <summary>The power to which the speed is raised. Below 1, soft strokes are louder.</summary>
        [Tooltip("The power to which the speed is raised. Below 1, soft strokes are louder."), Range(0.1f, 4)]
        public float exponent;

        /// <summary>The velocity of the gentlest touch.</summary>
        [Tooltip("The velocity of the gentlest touch."), Range(0, 1)]
        public float floor;

        /// <summary>The curve that suits drumsticks.</summary>
        public static VelocityCurve ForSticks => new VelocityCurve { fullSpeed = 6, exponent = 0.7f, floor = 0.05f };

        /// <summary>The curve that suits fingers.</summary>
        public static VelocityCurve ForFingers => new VelocityCurve { fullSpeed = 1.5f, exponent = 0.7f, floor = 0.2f };

        internal string Text => Format($"(full_speed: {fullSpeed}, exponent: {exponent}, floor: {floor})");
    }

    /// <summary>The value that a stick's place along one side of a region sets.</summary>
    [Serializable]
    public struct RegionAxis
    {
        /// <summary>An action that sets one number, or empty for none.</summary>
        [Tooltip("An action that sets one number, such as Tempo(120) or Volume(1, 0). Leave it empty for none.")]
        public string action;

        /// <summary>The number at the side's start.</summary>
        [Tooltip("The number at the side's left, bottom or far end.")]
        public float from;

        /// <summary>The number at the side's other end.</summary>
        [Tooltip("The number at the side's other end.")]
        public float to;

        /// <summary>True if equal distances give equal ratios.</summary>
        [Tooltip("Whether equal distances give equal ratios, as suits a frequency.")]
        public bool exponential;

        internal string Text => string.IsNullOrWhiteSpace(action)
            ? "None"
            : Format($"(sets: {action}, from: {from}, to: {to}, is_exponential: {exponential})");
    }
}
