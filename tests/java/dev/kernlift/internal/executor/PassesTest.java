package dev.kernlift.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class PassesTest {
    @Test
    void aPassThatIsNotAnnouncedCanBeCancelledButTheFirstCannot() {
        Passes passes = new Passes();
        passes.begin();
        assertTrue(passes.test(0));
        assertTrue(passes.test(-1));
        assertEquals(0, passes.current());
        passes.cancel();
        assertFalse(passes.test(-1));
        assertTrue(passes.test(0));
    }
}
