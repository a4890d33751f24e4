package android.app;

/** A stand-in for Android's class. */
public final class ActivityThread {
    public static Application application;

    public static Application currentApplication() {
        return application;
    }
}
