"""Model-written templates of dialogues and tables, and of claims about them."""

from dataclasses import dataclass

from suiko.text.language import Language


@dataclass(frozen=True)
class DialogueTemplates:
    """Templates with the fields `speaker`, `listener` and `task`."""

    names: list[str]
    tasks: list[str]
    commitment_turns: list[str]
    """Turns in which `speaker` takes on `task`."""
    undecided_turns: list[str]
    """Turns that discuss `task` without committing to it."""
    commitment_claims: list[str]
    decision_claims: list[str]
    undecided_claims: list[str]


@dataclass(frozen=True)
class TableTemplates:
    """Templates with the fields `row`, `other_row`, `column` and `value`."""

    row_names: list[str]
    value_formats: dict[str, str]
    """Maps a column name to the format of its numbers."""
    cell_claims: list[str]
    whole_column_claim: str
    comparison_claims: list[str]
    """Claims that the value of `row` is greater than that of `other_row`."""


DIALOGUE_TEMPLATES: dict[Language, DialogueTemplates] = {
    "en": DialogueTemplates(
        names=(
            "Amara,Ben,Chloe,Dev,Elena,Farid,Grace,Hugo,Ines,Jonas,Kira,Leo,Maya,Noor,Owen,Paula,Quinn,Rosa,Sam,Tess"
        ).split(","),
        tasks=(
            "order the cake,call the landlord,update the slides,pay the deposit,pick up the tickets,"
            "fix the login bug,send the invoice,water the plants,hire a van,draft the contract,"
            "cancel the subscription,walk the dog,review the budget,print the posters,renew the licence,"
            "raise the price,delay the launch,repaint the office"
        ).split(","),
        commitment_turns=[
            "{speaker}: I will {task}.",
            "{speaker}: I'll {task} tomorrow.",
            "{speaker}: Leave it with me, I can {task}.",
            "{listener}: Could you {task}?\n{speaker}: Sure, no problem.",
            "{listener}: Who can {task}?\n{speaker}: I can.",
            "- {speaker}: {task}",
        ],
        undecided_turns=[
            "{speaker}: Should we {task}?\n{listener}: Let's decide next week.",
            "{speaker}: I might {task}, but I'm not sure yet.",
            "{listener}: Can you {task}?\n{speaker}: Sorry, I can't.",
            "{speaker}: Could I {task}?\n{listener}: You could, for a fee.\n{speaker}: Then leave it for now.",
        ],
        commitment_claims=[
            "{speaker} will {task}.",
            "{speaker} agreed to {task}.",
            "{speaker} is going to {task}.",
            "{speaker} offered to {task}.",
        ],
        decision_claims=["{speaker} will {task}.", "They decided to {task}.", "{speaker} agreed to {task}."],
        undecided_claims=["They talked about whether to {task}.", "{speaker} did not agree to {task}."],
    ),
    "ja": DialogueTemplates(
        names=(
            "青木,石川,上田,遠藤,小川,加藤,木村,工藤,小林,斎藤,清水,菅原,関,高田,千葉,中村,西田,野口,橋本,藤井"
        ).split(","),
        tasks=(
            "会場を予約,資料を作成,見積もりを依頼,顧客に連絡,契約書を確認,備品を発注,議事録を共有,不具合を修正,"
            "予算を増額,日程を変更,広告を掲載,価格を改定,人員を追加,発売を延期,報告書を提出,現地を視察"
        ).split(","),
        commitment_turns=[
            "{speaker}：私が{task}します。",
            "{speaker}：明日までに{task}しておきます。",
            "{listener}：{task}してもらえますか。\n{speaker}：はい、分かりました。",
            "{listener}：誰が{task}しますか。\n{speaker}：私がやります。",
            "- {speaker}：{task}",
        ],
        undecided_turns=[
            "{speaker}：{task}しますか。\n{listener}：来週決めましょう。",
            "{speaker}：{task}するかどうかは結論が出ず、持ち越しです。",
            "{listener}：{task}してもらえますか。\n{speaker}：すみません、できません。",
            "{speaker}：{task}する案を次の会議に提出します。",
        ],
        commitment_claims=[
            "{speaker}さんが{task}する。",
            "{speaker}が{task}します。",
            "{speaker}さんは{task}する予定です。",
            "{speaker}氏が{task}することになった。",
        ],
        decision_claims=[
            "{task}することが決まった。",
            "{task}することが承認されました。",
            "{speaker}さんが{task}した。",
        ],
        undecided_claims=["{task}するかどうかが話題になった。", "{task}することはまだ決まっていない。"],
    ),
}

TABLE_TEMPLATES: dict[Language, TableTemplates] = {
    "en": TableTemplates(
        row_names=(
            "Leeds,Porto,Oslo,Denver,Basic,Premium,Atlas,Orion,North,South,Kestrel,Maple,Delta,Harbour,Summit"
        ).split(","),
        value_formats={
            "revenue": "${} million",
            "staff": "{}",
            "price": "${}",
            "rent": "£{}",
            "growth": "{}%",
            "weight": "{} kg",
            "orders": "{}",
            "delay": "{} days",
        },
        cell_claims=[
            "{row} has a {column} of {value}.",
            "The {column} for {row} is {value}.",
            "{row}'s {column} was {value}.",
        ],
        whole_column_claim="The {column} is {value} for all of them.",
        comparison_claims=[
            "{row} has a higher {column} than {other_row}.",
            "{other_row} has a lower {column} than {row}.",
        ],
    ),
    "ja": TableTemplates(
        row_names=(
            "札幌店,仙台店,金沢店,神戸店,福岡店,本館,別館,基本型,上位型,第一工場,中央校,港支所,青葉寮,若草園"
        ).split(","),
        value_formats={
            "売上": "{}万円",
            "職員": "{}人",
            "料金": "{}円",
            "在庫": "{}台",
            "伸び率": "{}%",
            "重量": "{}kg",
            "受注": "{}件",
            "納期": "{}日",
        },
        cell_claims=[
            "{row}の{column}は{value}だ。",
            "{row}は{column}が{value}です。",
            "{row}の{column}は{value}だった。",
        ],
        whole_column_claim="{column}はすべて{value}だ。",
        comparison_claims=["{row}の{column}は{other_row}より大きい。", "{other_row}の{column}は{row}より小さい。"],
    ),
}
