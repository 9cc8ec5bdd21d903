#!/bin/sh
# A program for the unit tests. Its state is its option `flaw`, which says how it answers a request
# or a message.
echo "a greeting that is no answer"
count=0
while read -r line; do
    count=$((count + 1))
    flaw=${line#*\"flaw\":\"}
    flaw=${flaw%%\"*}
    state="{\"flaw\":\"$flaw\"}"
    case $line in
    *'"op":"about"'*) echo '{"name":"broken","answers":["view"],"reads_ahead":true}'; continue ;;
    *'"op":"cluster"'*) echo "{\"states\":[$state,$state,$state]}"; continue ;;
    *'"op":"view"'*) echo '{"view":{"token":true,"points_to":2,"fields":{"queue":{"$set":[1]}},"timers":[[4,"lease"]]}}'; continue ;;
    *'"op":"request"'* | *'"op":"message"'*) ;;
    *) echo "{\"state\":$state}"; continue ;;
    esac
    case $flaw in
    none) echo "{\"state\":$state,\"enter\":true,\"fence\":7,\"timers\":[{\"set\":4,\"delays\":2,\"seconds\":0.5,\"random_percent\":10},{\"cancel\":5}],\"send\":[{\"to\":\"all\",\"message\":{\"kind\":\"ask\",\"n\":1}},{\"to\":[2],\"message\":{\"kind\":\"tell\"}}]}" ;;
    floats) echo "{\"state\":[1.7976931348623157e+308],\"enter\":true,\"fence\":7.0,\"timers\":[{\"set\":4.0,\"delays\":2.0,\"seconds\":0.5,\"random_percent\":1e1},{\"cancel\":5.0}],\"send\":[{\"to\":1.0,\"message\":{\"kind\":\"ask\",\"n\":1}},{\"to\":[2.0],\"message\":{\"kind\":\"tell\"}}]}" ;;
    fraction) echo '{"state":0,"send":[{"to":1.5,"message":{"kind":"ask"}}]}' ;;
    huge) echo '{"state":18446744073709551617}' ;;
    waits) echo "{\"state\":$state,\"send\":[{\"to\":1,\"message\":{\"kind\":\"ask\"}}]}" ;;
    nulls) echo '{"state":null,"send":null,"enter":null}' ;;
    exits) echo "last words" >&2; exit 3 ;;
    silent) sleep 60 ;;
    endless) yes | tr -d '\n' ;;
    prose) echo "hello" ;;
    stateless) echo '{"enter":true}' ;;
    misspelt) echo '{"state":0,"sends":[]}' ;;
    kindless) echo '{"state":0,"send":[{"to":1,"message":"ask"}]}' ;;
    negative) echo '{"state":0,"send":[{"to":-1,"message":{"kind":"ask"}}]}' ;;
    throws) printf '%s\n' '{"exception":"Oops\nat line 3"}' ;;
    counts) echo "{\"state\":$count}" ;;
    second) case $line in *'"me":2'*) exit 3 ;; *) echo "{\"state\":$state}" ;; esac ;;
    drifts) echo "{\"state\":$((count / 100))}" ;;
    esac
done
