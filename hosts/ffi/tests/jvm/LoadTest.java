import android.app.ActivityThread;
import android.app.Application;

/** Loads the library as an Android app does, either after or before the application exists. */
public final class LoadTest {
    private static native Object context();

    private static native boolean init(Object context);

    private static void check(boolean truth, String what) {
        if (!truth) throw new AssertionError("not so: " + what);
    }

    public static void main(String[] arguments) {
        boolean isEarly = arguments[0].equals("early");
        Application application = new Application();
        ActivityThread.application = isEarly ? null : application;
        System.loadLibrary("loopwood_jvm_test");
        if (isEarly) {
            check(context() == null, "the library loads with no context");
            check(!init(null), "there is no application to find");
            check(init(application), "a context can be given");
        }
        System.gc();
        check(context() == application, "the context is the application");
        check(init(new Application()) && context() == application, "the first context stays");
    }
}
