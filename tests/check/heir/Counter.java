package heir;

import library.Base;

/** Only the class path shows that these two are kernels. */
public class Counter extends Base {
    @Override
    public void run() {
        count(getGlobalId());
    }

    static class Idle extends Base {
        @Override
        public void run() {
        }
    }
}
