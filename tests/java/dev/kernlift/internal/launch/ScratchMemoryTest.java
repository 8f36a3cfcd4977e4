package dev.kernlift.internal.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.LongBuffer;
import org.junit.jupiter.api.Test;

class ScratchMemoryTest {
    /** These two elements would be one if offsets wrapped at 4 GiB. The pages between them are never touched. */
    @Test
    void aViewReachesFurtherThanABufferOfBytes() {
        int last = 1 << 29;
        ScratchMemory memory = new ScratchMemory(LongBuffer.class, last + 1);
        LongBuffer view = (LongBuffer) memory.view();
        view.put(0, 1).put(last, 2);
        assertEquals(1, view.get(0));
        assertEquals(2, view.get(last));
        memory.free();
        assertThrows(IndexOutOfBoundsException.class, () -> view.get(0));
    }
}
