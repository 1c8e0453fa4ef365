#include "translate/detection/common_words.h"

namespace verto::translate {

const std::map<std::string, std::string_view>& common_words() {
  static const std::map<std::string, std::string_view> words{
      {"af",
       "die en van is in het nie te dat ek wat op vir met sy hy om jy was sal aan ons ook as kan word hulle "
       "maar by baie"},
      {"ar", "في من على أن إلى التي عن هذا مع ما لا هذه الذي كان هو قد أو كل بين بعد لم إن هل أنا"},
      {"bg", "и на да е в се за от не с че са по това ще си като му но към или ли съм беше които може има"},
      {"ca",
       "de la i el que a en les per un del els una amb no és es al com més dels ha però aquest són pot seu"},
      {"cs",
       "a se na je v že to s z do o i ve jsem pro by ale jako k za od po tak jsou nebo jak co byl není který "
       "při"},
      {"da",
       "og i at det er en til på af for med den ikke der som de har jeg et om kan du var fra men vi skal "
       "blev hvad være efter nogle"},
      {"de",
       "der die und in den von zu das mit sich des auf für ist im dem nicht ein eine als auch es an werden "
       "aus er hat dass sie nach wird bei einer um sind ich du wir einem einen wie was ja nein bitte danke "
       "guten hallo"},
      {"el", "και το να η του της την ο με σε για τα από που είναι δεν οι των θα στο στην τον ένα"},
      {"en",
       "the of and to a in is that it for you was on with he as i be at by this have are not from or his "
       "they but we an she has will her my do what can your there were been would how yes no please thank "
       "good hello"},
      {"es",
       "de la que el en y a los se del las un por con no una su para es al lo como más pero sus le ya o me "
       "está son muy este hay yo qué sí gracias hola buenos"},
      {"et",
       "ja on ei et ta see ka kui oli mis oma aga ma või nii kes siis seda ning veel kas ole selle mida "
       "pole"},
      {"fa", "و در به از که این را با است برای آن یک خود تا کرد بر هم نیز می شود شده من ها"},
      {"fi",
       "ja on ei että se hän oli ovat kun mutta tai myös niin kuin joka ole sen minä tämä jos mitä vain voi "
       "sitä kanssa olen"},
      {"fr",
       "de la le et les des en un du une que est pour qui dans a par plus pas au sur ne se ce il sont je "
       "nous vous avec elle l d qu c n j mais ou être cette oui non merci bonjour"},
      {"he", "של את על לא זה הוא עם כי אני גם היא כל אם או יש מה אבל היה אין"},
      {"hi", "के है में की और से का को पर यह हैं ने एक कि भी नहीं लिए तो था इस मैं"},
      {"hr", "i je u se na da za su od s a ne to o što koji će iz kao ali sam bi ili nije bio te može kako"},
      {"hu",
       "a az és hogy nem is egy van meg de ez csak volt már el még ha vagy mint azt ki be én kell nincs"},
      {"id",
       "yang dan di ini dengan untuk dari tidak itu dalam akan pada saya ke ada adalah juga bisa atau kami "
       "anda karena sudah oleh"},
      {"it",
       "di e il la che in a per un è del non una i le con si da della sono al più ma come lo ha dei nel gli "
       "anche mi questo ho l sì grazie ciao"},
      {"lt", "ir į kad su yra iš tai ne o bet buvo kaip ar jis aš nuo apie dėl jo tik savo taip nėra"},
      {"lv", "un ir ar ka no par uz kas es bet to arī vai nav lai kā tas bija pēc viņš tā jau"},
      {"mr", "आणि आहे या हे व ते की तर मी नाही एक आहेत होते त्या पण करा किंवा"},
      {"nb",
       "og i det er på som en til å av for med at ikke har de den jeg om et kan du var fra men vi skal ble "
       "hva være etter noen"},
      {"nl",
       "de van het een en in is dat op te zijn voor met die niet aan er ik je om ook als maar hij dan bij "
       "wordt uit naar heeft we kan wat"},
      {"pl",
       "i w nie na się z do to że jest o a jak po co ale od za tak przez dla czy są być jego tym ten lub już "
       "może"},
      {"pt",
       "de a o que e do da em um para é com não uma os no se na por mais as dos como mas foi ao ele das seu "
       "ou eu você está são sim obrigado olá"},
      {"ro",
       "de și în a la cu să o nu pe din un este care că se pentru mai ce sunt fost au al sau dar am ale lui "
       "acest"},
      {"ru",
       "и в не на я что с он а как это по к но из у за от о для так же вы то мы она был или его если быть"},
      {"sk",
       "a sa na je v že to s z do o aj som pre by ale ako k za od po tak sú alebo čo bol nie ktorý pri"},
      {"sl", "in je v na se da za so z ne s ki pa to bi po tudi ali kot iz od sem ni bo še kaj lahko"},
      {"sr", "и је у да се на за су од са не то о што који ће из као али сам би или није"},
      {"sv",
       "och i att det är som en på för av med till den har inte jag de om ett kan du var från men vi ska vad "
       "eller"},
      {"sw", "na ya wa kwa ni katika za la kuwa cha hiyo kama huo hii vya lakini pia sana au yake"},
      {"tr",
       "bir ve bu da de için ile ne çok daha o ben ama gibi olarak en var mi değil kadar sonra olan veya "
       "yok"},
      {"uk", "і в не на що з я у до це та а як він за для але від про ви ми вона був або його якщо є"},
      {"ur", "کے میں کی ہے اور سے کا کو نے اس پر کہ ہیں یہ بھی نہیں ایک تھا"},
      {"vi", "và của là có không được trong một các cho người này với những đã để tôi khi đến thể bạn"}};
  return words;
}

}  // namespace verto::translate
