from liftsql.cli import main

main(prog_name="liftsql")
