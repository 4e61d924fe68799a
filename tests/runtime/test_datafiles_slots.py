"""Tables with a column for each slot, through the commands."""

import datetime
import json
import shutil

import openpyxl
import pytest
from click.testing import CliRunner
from nlgc.cli.commands import nlgc
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime.datafiles import read_rows
from nlgc.runtime.specs import load_bundle, shipped_domains

SPECS = shipped_domains()


def run(*arguments):
    return CliRunner().invoke(nlgc, list(map(str, arguments)), catch_exceptions=False)


def answer(domain, path):
    try:
        return run("generate", SPECS[domain], "--via", "template", "--input", path).output
    except NlgcError as error:
        return str(error)


def table(tmp_path, content):
    (tmp_path / "rows.csv").write_text(content, encoding="utf-8")
    return tmp_path / "rows.csv"


def sheet(tmp_path, cells, value, number_format):
    workbook = openpyxl.Workbook()
    workbook.active.append(list(cells))
    workbook.active.append([value if cell is None else cell for cell in cells.values()])
    workbook.active.cell(2, list(cells.values()).index(None) + 1).number_format = number_format
    workbook.save(tmp_path / "rows.xlsx")
    return tmp_path / "rows.xlsx"


PAYMENT = {"act": "payment", "payee": "Al", "amount": None}
WEIGHT = {"act": "angebot", "preis": 6, "gewicht": None}


@pytest.mark.parametrize(
    ("domain", "cells", "value", "number_format", "said"),
    [
        ("bank", PAYMENT, 1234.5, '"€"#,##0.00', "paid €1,234.50 "),
        ("bank", PAYMENT, 1234.5, "#,##0.00\\ [$€-407]", "paid €1,234.50 "),
        ("bank", PAYMENT, 1234.5, '_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-', "paid €1,234.50 "),
        ("bank", PAYMENT, -5, "£#,##0.00;(£#,##0.00)", "paid -£5.00 "),
        ("bank", PAYMENT, 5, "[$CHF]\\ 0.00", "paid CHF5.00 "),
        ("bank", PAYMENT, 5, "[$$-1009]0.00", "paid CA$5.00 "),
        ("bank", PAYMENT, 5, "0.00\\ [$kr-41D]", "paid SEK5.00 "),
        ("bank", PAYMENT, 5, '_("$"* #,##0.00_)', "paid $5.00 "),
        ("bank", PAYMENT, 5, '0.00 "kr"', "give its currency as a code"),
        ("bank", PAYMENT, 0.5, "0%", "give its currency as a code"),
        ("paket", {"act": "angebot", "preis": None}, 5, '"$"0.00', "5,00 $"),
        ("paket", WEIGHT, 1.25, "0.000", "von 1,250 Kilogramm"),
        ("paket", WEIGHT, 2, 'General "kg"', "von 2 Kilogramm"),
        ("paket", WEIGHT, 500, '0 "g"', "not `500 g`"),
        ("paket", WEIGHT, "1,25", "@", "von 1,25 Kilogramm"),
        ("bank", PAYMENT | {"amount": 5, "time": None}, datetime.time(14, 30), "h:mm AM/PM", "at 2:30 PM"),
        ("bank", PAYMENT | {"amount": 5, "time": None}, datetime.time(0, 5), "h:mm:ss AM/PM", "at 12:05 AM"),
        ("weather", {"act": "inform", "precip_chance": None}, 0.7, "0%", "a 70 percent chance"),
        ("weather", {"act": "inform", "precip_chance": None}, 70, '0"%"', "a 70 percent chance"),
        ("weather", {"act": "inform", "temp": None}, 7, '0"°C"', "7 degrees Celsius"),
    ],
)
def test_a_sheet_says_what_it_shows(tmp_path, domain, cells, value, number_format, said):
    assert said in answer(domain, sheet(tmp_path, cells, value, number_format))


@pytest.mark.parametrize(
    ("domain", "content", "said"),
    [
        ("paket", "act;preis;gewicht\nangebot;6;1,250", "von 1,250 Kilogramm"),
        ("paket", "act;preis;gewicht\nangebot;1.204,50 €;2,5 kg", "von 2,5 Kilogramm kostet 1.204,50 €"),
        ("paket", "act\tpreis\tgewicht\nangebot\t1 204,5\t2.5", "von 2,5 Kilogramm kostet 1.204,50 €"),
        ("paket", "act;preis;gewicht\nangebot;6;1.250", "write `1250` or `1.25`"),
        ("paket", 'act,preis,gewicht\nangebot,6,"1,125"', "write `1125` or `1.1250`"),
        ("paket", "act\tpreis\tgewicht\nangebot\t6\t1,500", "could have thousands or decimals"),
        ("paket", "act;preis;gewicht\nangebot;1,204.5;1,500", "could have thousands or decimals"),
        ("paket", "act;Preis in CHF;Gewicht [kg]\nangebot;6;2", "von 2 Kilogramm kostet 6,00 CHF"),
        ("paket", "act;Preis (Euro);Laufzeit (Werktage)\nangebot;6;2", "6,00 € und dauert 2 Werktage"),
        ("paket", "act;preis;Gewicht (g)\nangebot;6;500", "column `Gewicht (g)` is in `g`"),
        ("paket", "act;status;datum\nauskunft;zugestellt;05.03.2027", "am 5. März 2027"),
        ("bank", 'act,payee,amount\npayment,Al,"1,250"', "paid $1,250.00 "),
        ("bank", "act;payee;amount\npayment;Al;12,50", "paid $12.50 "),
        ("bank", "act;payee;amount\npayment;Al;7,777", "a number like `1,250` in `amount`"),
        ("bank", 'act,payee,amount\npayment,Al,"(€1,250.00)"', "paid -€1,250.00 "),
        ("bank", "act,payee,amount,Currency\npayment,Al,5,GBP", "paid £5.00 "),
        ("bank", "act,payee,€ Amount\npayment,Al,5", "paid €5.00 "),
        ("bank", "act,payee,Amount (CAD)\npayment,Al,$5", "paid CA$5.00 "),
        ("bank", "act,payee,Amount (USD)\npayment,Al,€5", "in both USD and EUR"),
        ("bank", "act,payee,Amount (cents)\npayment,Al,5", "is in `cents`"),
        ("bank", "act,Recipient,amount,Fee (USD)\nconfirm,Al,5,1.5", "to Al, for a fee of $1.50"),
        ("bank", "act,slots.payee,amount,fee_eur\nconfirm,Al,5,1.5", "to Al, for a fee of €1.50"),
        ("bank", "act,payee,amount,Fees (USD)\nconfirm,Al,5,1.5", "nearly the slot `fee`"),
        ("bank", "act,payee,amount,time\npayment,Al,5,12:30 a.m.", "at 12:30 AM"),
        ("bank", "act,payee,amount,date\npayment,Al,5,3/25/2027", "on March 25, 2027"),
        ("bank", "act,payee,amount,date\npayment,Al,5,01/05/2027", "takes a date such as"),
        ("bank", "act,payee,amount,number\npayment,Al,5,1.23457E+11", "has cut digits"),
        ("weather", "act,City,Precip Chance\ninform,Oslo,70%", "a 70 percent chance"),
        ("weather", "act,Chance (%)\ninform,70", "a 70 percent chance"),
        ("weather", "act,TempHigh (°F)\ninform,70", "70 degrees Fahrenheit"),
        ("weather", "act,Temp High (°F),Temp Low (°C)\ninform,70,7", "gives `temp_unit` two values"),
        ("weather", "act,temp\ninform,70%", "not `70%`"),
        ("weather", "act,colloquial,temp\ninform,nearby,4", "or `location.colloquial`"),
        ("weather", "act,city,location.city\ninform,Oslo,Bern", "gives `city` two values"),
    ],
)
def test_a_table_is_read_rightly_or_refused(tmp_path, domain, content, said):
    assert said in answer(domain, table(tmp_path, content))


@pytest.mark.parametrize("city", ["City", "location.city", "Location City", "location_city", "Location (city)"])
def test_parts_of_nested_slots_find_their_parent(tmp_path, city):
    (row,) = read_rows(
        table(tmp_path, f"{city},Region,Weekday,act\nOslo,Viken,Friday,inform"), load_bundle(SPECS["weather"])
    )
    assert row.mr["slots"] == {"location": {"city": "Oslo", "region": "Viken"}, "date_time": {"weekday": "Friday"}}


def test_a_part_that_is_declared_only_in_its_parent(tmp_path):
    (tmp_path / "s.nlg").write_text("domain s\nslot stop { town, gate? }\nact go { slots stop }\n")
    (row,) = read_rows(table(tmp_path, "Town\nOslo"), load_bundle(tmp_path / "s.nlg"))
    assert row.mr == {"slots": {"stop": {"town": "Oslo"}}}


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("act,payee,amount,Bank transfer fee\nconfirm,Al,5,1", "if it is the slot `fee`"),
        ("act,payee,amount,Time (UTC)\npayment,Al,5,14:30", "without its `UTC`"),
        ('mr,fee\n"confirm(payee=Al, amount=5)",1', "column `fee` is not read"),
        ("act,payee,amount,Author\nconfirm,Al,5,me", ""),
    ],
)
def test_the_user_is_told_of_what_is_not_read(tmp_path, caplog, content, warning):
    assert "$5.00" in answer("bank", table(tmp_path, content))
    assert warning in caplog.text
    assert bool(warning) == bool(caplog.text)


def test_examples_and_verify_read_cells_alike(tmp_path):
    path = table(tmp_path, "act;Preis (CHF);gewicht;text\nangebot;6;1,25;Ein Paket mit 1,25 Kilogramm kostet 6,00 CHF.")
    spec = shutil.copy(SPECS["paket"], tmp_path / "paket.nlg")
    spec.write_text(spec.read_text("utf-8") + '\nexamples from "rows.csv"\n', "utf-8")
    assert load_bundle(spec).examples[-1].mr == "angebot(preis=6 CHF, gewicht=1.25)"
    assert "1 passed, 0 failed" in run("verify", spec, "--input", path).output


def test_eval_keeps_the_order_of_a_json_array_on_one_line(tmp_path):
    mrs = [f"inform(temp={degrees})" for degrees in range(2, 12)]
    (tmp_path / "rows.json").write_text(json.dumps([{"mr": mr} for mr in mrs]))
    run(
        "eval",
        SPECS["weather"],
        "--input",
        tmp_path / "rows.json",
        "--via",
        "template",
        "--save",
        tmp_path / "run.jsonl",
    )
    assert [json.loads(line)["mr"] for line in (tmp_path / "run.jsonl").read_text().splitlines()[1:]] == mrs
