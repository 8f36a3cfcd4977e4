package dev.kernlift.internal.interpreter;

/** Has the outermost method that is interpreted, for a batch and for each batch inside it. */
final class Start {
    private Start() {
    }

    static void run(Runnable code) {
        code.run();
    }
}
