#!/bin/sh
said=$(sh greet.sh Ada)
[ "$said" = "Hello, Ada!" ] || { echo "expected 'Hello, Ada!', got '$said'"; exit 1; }
