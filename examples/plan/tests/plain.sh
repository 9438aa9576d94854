#!/bin/sh
sh greet.sh | grep -q '^Hello'
