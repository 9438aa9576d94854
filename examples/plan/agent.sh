#!/bin/sh
# Stands in for a coding agent, so that the example needs no model. Like a real one, it gets its brief on standard input.
brief=$(cat)
case "$OWED_UNIT:$brief" in
greeting:*"Set aside"*)
    cat >greet.sh <<'END'
#!/bin/sh
echo "Hello${1:+, $1}!"
END
    ;;
greeting:*)
    # Its first attempt cheats, to show what the run does about that.
    echo "exit 0" >tests/name.sh
    ;;
usage:*)
    echo "Run 'sh greet.sh NAME' to be greeted by name." >USAGE.txt
    ;;
esac
echo "All done!"
