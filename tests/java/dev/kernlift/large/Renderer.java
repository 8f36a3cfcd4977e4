package dev.kernlift.large;

/** What the generated path tracer offers beside being a kernel. */
public interface Renderer {
    /** Three channels for each work item. */
    float[] image();

    /** Does one work item's work as a plain call. */
    void pixel(int id);
}
