package com.aparapi.annotation;

/** Marks something that may yet change. It has no effect on a kernel. */
public @interface Experimental {
}
