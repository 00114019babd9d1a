# Lists the headings of pages as PAGE.md#ANCHOR. Run it after the book's site/html.awk.
/^ *```/ { fenced = !fenced }
!fenced && sub(/^#+ /, "") { print FILENAME "#" slug($0) }
