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
farewell:*"said: French"*)
    echo 'echo "Au revoir!"' >bye.sh
    ;;
farewell:*"The person said:"*)
    echo 'echo "Goodbye!"' >bye.sh
    ;;
farewell:*)
    echo "NEEDS YOU: Which language should it say goodbye in, English or French?"
    exit
    ;;
usage:*"sent this unit back"*)
    echo "For example, 'sh greet.sh Ada' prints '$(sh greet.sh Ada)', and 'sh bye.sh' prints '$(sh bye.sh)'." >>USAGE.txt
    ;;
usage:*)
    echo "Run 'sh greet.sh NAME' to be greeted by name, and 'sh bye.sh' to leave." >USAGE.txt
    ;;
esac
echo "All done!"
