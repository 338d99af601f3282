from onward.cli.main import command

command()
