#!/bin/sh
[ -n "$(sh bye.sh)" ]
