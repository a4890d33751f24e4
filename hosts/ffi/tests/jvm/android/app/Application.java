package android.app;

/** A stand-in for Android's class. */
public final class Application { }
